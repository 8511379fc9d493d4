// <cuda_pipeline_primitives.h>, and the copy behind every memcpy_async.
//
// The copy is complete when it returns, which is one of the timings that CUDA allows.
// So there is nothing to commit and nothing to wait for.
#ifndef HIPIFY_ASYNC_COPY_H
#define HIPIFY_ASYNC_COPY_H

#include <hip/hip_runtime.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#ifdef __HIPCC__
#include <cuda_pipeline_primitives.h>
#endif
#elif defined(__HIPCC__)

namespace hipify {
namespace detail {
// A load and a store of a vector, unlike a memcpy, let the compiler issue several loads before the first store.
template <size_t Bytes> __device__ inline void copy_aligned(void* target, const void* source) {
  typedef unsigned Vector __attribute__((vector_size(Bytes), may_alias));
  *static_cast<Vector*>(target) = *static_cast<const Vector*>(source);
}

template <size_t Unit>
__device__ inline void copy_units(void* target, const void* source, size_t bytes, size_t rank, size_t threads) {
  for (size_t offset = rank * Unit; offset < bytes; offset += threads * Unit)
    __builtin_memcpy(__builtin_assume_aligned(static_cast<char*>(target) + offset, Unit),
                     __builtin_assume_aligned(static_cast<const char*>(source) + offset, Unit), Unit);
}

// Copies the part that belongs to thread `rank` of `threads`.
__device__ inline void copy_share(void* target, const void* source, size_t bytes, size_t rank = 0, size_t threads = 1) {
  const size_t low_bits = reinterpret_cast<size_t>(target) | reinterpret_cast<size_t>(source) | bytes;
  if (low_bits % 16 == 0) return copy_units<16>(target, source, bytes, rank, threads);
  if (low_bits % 4 == 0) return copy_units<4>(target, source, bytes, rank, threads);
  copy_units<1>(target, source, bytes, rank, threads);
}
}  // namespace detail
}  // namespace hipify

template <int = 0>
__device__ inline void __pipeline_memcpy_async(void* target, const void* source, size_t bytes, size_t zeroed = 0) {
  // CUDA requires a size of 4, 8 or 16 bytes, and both addresses to be aligned to it.
  if (zeroed == 0 && bytes == 16) return hipify::detail::copy_aligned<16>(target, source);
  if (zeroed == 0 && bytes == 8) return hipify::detail::copy_aligned<8>(target, source);
  if (zeroed == 0 && bytes == 4) return hipify::detail::copy_aligned<4>(target, source);
  hipify::detail::copy_share(target, source, bytes - zeroed);
  for (size_t offset = bytes - zeroed; offset < bytes; ++offset) static_cast<char*>(target)[offset] = 0;
}
template <int = 0> __device__ inline void __pipeline_commit() {}
template <int = 0> __device__ inline void __pipeline_wait_prior(size_t) {}

#endif

#endif
