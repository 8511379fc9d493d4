/* Adds the device overload of printf to namespace std. */
#pragma GCC system_header
#include <cstdio>
#include <hip/hip_runtime.h>

namespace std {
using ::printf;
}
