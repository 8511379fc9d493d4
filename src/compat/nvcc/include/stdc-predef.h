/* GCC includes this header before every source, so a host source selects the same HIP branches as a CUDA source. */
#pragma GCC system_header
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif
#if __has_include_next(<stdc-predef.h>)
#include_next <stdc-predef.h>
#endif
