// <cuda/barrier>: cuda::barrier, and cuda::memcpy_async with a barrier or a pipeline.
//
// A wait polls a counter. Two warps of one wavefront share a program counter, so neither may wait for
// an arrival that the other makes on a different branch.
#ifndef HIPIFY_LIBCU_BARRIER_H
#define HIPIFY_LIBCU_BARRIER_H

#include "async_copy.h"
#include "libcu_atomic.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/barrier>
#else
namespace cuda {

template <thread_scope Reach> class barrier {
 public:
  // The number of arrivals at which the phase ends.
  using arrival_token = unsigned long long;

  barrier() = default;
  barrier(const barrier&) = delete;
  constexpr explicit barrier(::std::ptrdiff_t expected) : arrivals_{0}, expected_(expected) {}

  friend __host__ __device__ void init(barrier* fresh, ::std::ptrdiff_t expected) {
    fresh->arrivals_.total = 0;
    fresh->expected_ = expected;
  }

  __host__ __device__ arrival_token arrive(::std::ptrdiff_t threads = 1) {
    return (arrivals_.arrive(threads) / expected_ + 1) * expected_;
  }
  __host__ __device__ void wait(arrival_token&& token) const { arrivals_.wait_for(token); }
  __host__ __device__ void arrive_and_wait() { wait(arrive()); }
  __host__ __device__ void wait_parity(bool parity) const {
    while ((arrivals_.so_far() / expected_ % 2 != 0) == parity) hipify::atomics::back_off();
  }

 private:
  hipify::atomics::Arrivals<hipify::atomics::Scope(Reach)> arrivals_;
  unsigned long long expected_;
};

namespace std {
template <class Completion = void>
using barrier = ::std::enable_if_t<::std::is_void<Completion>::value, ::cuda::barrier<thread_scope_system>>;
}

template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
  constexpr operator size_t() const { return value; }
};

#ifdef __HIPCC__
// The copy is complete on return, and the thread's next arrival or commit publishes it.
template <class Signal> __device__ inline void memcpy_async(void* target, const void* source, size_t bytes, Signal&) {
  hipify::detail::copy_share(target, source, bytes);
}

template <class Group, class Signal>
__device__ inline void memcpy_async(const Group& group, void* target, const void* source, size_t bytes, Signal&) {
  hipify::detail::copy_share(target, source, bytes, group.thread_rank(), group.size());
}
#endif

}  // namespace cuda
#endif

#endif
