// Undefines the unprefixed macros that HIP's runtime header leaves defined.
#ifndef HIPIFY_LEAKED_MACROS_H
#define HIPIFY_LEAKED_MACROS_H

#include <hip/hip_runtime.h>

#undef HW_ID
#undef MASK1
#undef MASK2

#endif
