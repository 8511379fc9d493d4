/* CUDA 13's vectors of four 64-bit components, whose names state their alignment. */
#ifndef HIPIFY_ALIGNED_VECTORS_H
#define HIPIFY_ALIGNED_VECTORS_H

#include <hip/hip_runtime.h>

#if !defined(__HIP_PLATFORM_NVIDIA__) || CUDART_VERSION < 13000
#define HIPIFY_ALIGNED_VECTOR(name, component, alignment)                                  \
  typedef struct __attribute__((aligned(alignment))) name {                                \
    component x, y, z, w;                                                                  \
  } name;                                                                                  \
  static inline __host__ __device__ name make_##name(component x, component y, component z,\
                                                     component w) {                        \
    name result = {x, y, z, w};                                                            \
    return result;                                                                         \
  }

HIPIFY_ALIGNED_VECTOR(double4_16a, double, 16)
HIPIFY_ALIGNED_VECTOR(double4_32a, double, 32)
HIPIFY_ALIGNED_VECTOR(long4_16a, long, 16)
HIPIFY_ALIGNED_VECTOR(long4_32a, long, 32)
HIPIFY_ALIGNED_VECTOR(longlong4_16a, long long, 16)
HIPIFY_ALIGNED_VECTOR(longlong4_32a, long long, 32)
HIPIFY_ALIGNED_VECTOR(ulong4_16a, unsigned long, 16)
HIPIFY_ALIGNED_VECTOR(ulong4_32a, unsigned long, 32)
HIPIFY_ALIGNED_VECTOR(ulonglong4_16a, unsigned long long, 16)
HIPIFY_ALIGNED_VECTOR(ulonglong4_32a, unsigned long long, 32)
#undef HIPIFY_ALIGNED_VECTOR
#endif

#endif
