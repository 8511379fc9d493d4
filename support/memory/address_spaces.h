// Tests and conversions between generic pointers and the shared, local and global address spaces.
#ifndef HIPIFY_ADDRESS_SPACES_H
#define HIPIFY_ADDRESS_SPACES_H

#include <hip/hip_runtime.h>

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)

#define HIPIFY_IN_SPACE(number) __attribute__((address_space(number))) void*

// The host pass parses device functions too, but refuses these built-ins.
#ifdef __HIP_DEVICE_COMPILE__
template <int = 0> __device__ inline unsigned __isShared(const void* pointer) { return __builtin_amdgcn_is_shared(pointer); }
template <int = 0> __device__ inline unsigned __isLocal(const void* pointer) { return __builtin_amdgcn_is_private(pointer); }
#else
template <int = 0> __device__ unsigned __isShared(const void* pointer);
template <int = 0> __device__ unsigned __isLocal(const void* pointer);
#endif

// Constant memory is global memory on AMD GPUs.
template <int = 0> __device__ inline unsigned __isGlobal(const void* pointer) {
  return !__isShared(pointer) && !__isLocal(pointer);
}

#define HIPIFY_CONVERSIONS(space, number)                                                   \
  template <int = 0> __device__ inline size_t __cvta_generic_to_##space(const void* pointer) { \
    return (size_t)(const HIPIFY_IN_SPACE(number))pointer;                                  \
  }                                                                                         \
  template <int = 0> __device__ inline void* __cvta_##space##_to_generic(size_t address) {  \
    return (void*)(HIPIFY_IN_SPACE(number))address;                                         \
  }
HIPIFY_CONVERSIONS(global, 1)
HIPIFY_CONVERSIONS(shared, 3)
HIPIFY_CONVERSIONS(constant, 4)
HIPIFY_CONVERSIONS(local, 5)
#undef HIPIFY_CONVERSIONS
#undef HIPIFY_IN_SPACE

#endif

#endif
