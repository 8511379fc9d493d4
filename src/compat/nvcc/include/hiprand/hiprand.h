/* cuRAND's header is valid C. hipRAND's names a C++ type. */
#pragma GCC system_header
#pragma push_macro("__half")
#ifndef __cplusplus
#undef __half
#define __half unsigned short
#endif
#include_next <hiprand/hiprand.h>
#pragma pop_macro("__half")
