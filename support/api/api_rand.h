/* <curand.h> for C. rocRAND's header names the C++ type __half, but only as the target of pointers. */
#ifndef HIPIFY_API_RAND_H
#define HIPIFY_API_RAND_H

#if defined(__cplusplus) || defined(__HIP_PLATFORM_NVIDIA__)
#include <hiprand/hiprand.h>
#else
#pragma push_macro("__half")
#undef __half
#define __half unsigned short
#include <hiprand/hiprand.h>
#pragma pop_macro("__half")
#endif

#endif
