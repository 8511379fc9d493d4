#include <hip/hip_runtime.h>
#include "hipify_support/arch.h"
#if HIPIFY_CUDA_ARCH >= 800
int ampere;
#endif
