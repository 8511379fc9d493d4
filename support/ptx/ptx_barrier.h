// Named barriers and mbarrier, as counters in shared memory.
//
// A wait polls. Two warps of one wavefront share a program counter, so neither may wait for an arrival that the other
// makes in a different branch.
#ifndef HIPIFY_PTX_BARRIER_H
#define HIPIFY_PTX_BARRIER_H

#include "ptx_memory.h"
#include "warp.h"

#ifdef __HIPCC__
namespace hipify {
namespace detail {

using barrier_state = unsigned long long;

#ifdef __HIP_PLATFORM_NVIDIA__
__device__ inline void pause_polling() {}
#else
__device__ inline void pause_polling() { __builtin_amdgcn_s_sleep(1); }

extern "C" __device__ unsigned long long hipify_get_dispatch_id() __asm__("llvm.amdgcn.dispatch.id");

// Shared memory is not initialized, and no code runs at the start of a kernel. So a named barrier's state has a 48-bit
// hash of the dispatch and the block, and a state with any other tag counts as zero. Bits 8 to 15 count the completed
// phases, and bits 0 to 7 the warps that have arrived.
__device__ inline barrier_state compute_barrier_tag() {
  const barrier_state parts[] = {reinterpret_cast<barrier_state>((const void*)__builtin_amdgcn_dispatch_ptr()),
                                 hipify_get_dispatch_id(), blockIdx.x, blockIdx.y << 16 | blockIdx.z};
  barrier_state hash = 0;
  for (const barrier_state part : parts) {
    hash = (hash + part + 1) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash << 16 | 1ull << 62;
}

__device__ inline barrier_state* get_named_barrier(unsigned barrier_id) {
  __shared__ barrier_state states[16];
  return &states[barrier_id % 16];
}

// Counts the calling warp, and returns the phase in which it arrived.
__device__ inline unsigned count_arrival(unsigned barrier_id, unsigned thread_count) {
  const barrier_state tag = compute_barrier_tag();
  const auto validate_state = [tag](barrier_state state) { return (state ^ tag) >> 16 ? tag : state; };
  const auto add_warp = [=](barrier_state previous) {
    const barrier_state state = validate_state(previous);
    return ((state & 255) + 1) * warp_size < thread_count ? state + 1 : tag | ((state + 256) & 0xff00);
  };
  const unsigned leader = __ffs(activemask()) - 1;
  unsigned phase = 0;
  __threadfence_block();
  if (lane_id() == leader)
    phase = validate_state(atomics::update(get_named_barrier(barrier_id), add_warp, __ATOMIC_RELAXED, atomics::Scope::block)) & 0xff00;
  return shfl_sync(~0u, phase, leader);
}
#endif

}  // namespace detail

#ifdef __HIP_PLATFORM_NVIDIA__
__device__ inline void arrive_at_named_barrier(unsigned barrier_id, unsigned thread_count) {
  __asm__ volatile("barrier.arrive %0, %1;" ::"r"(barrier_id), "r"(thread_count) : "memory");
}
__device__ inline void sync_named_barrier(unsigned barrier_id, unsigned thread_count) {
  __barrier_sync_count(barrier_id, thread_count);
}
#else
__device__ inline void arrive_at_named_barrier(unsigned barrier_id, unsigned thread_count) {
  detail::count_arrival(barrier_id, thread_count);
}
__device__ inline void sync_named_barrier(unsigned barrier_id, unsigned thread_count) {
  const unsigned phase = detail::count_arrival(barrier_id, thread_count);
  while ((detail::coherent_load(detail::get_named_barrier(barrier_id), ptx::cta) & 0xff00) == phase) detail::pause_polling();
  __threadfence_block();
}
#endif

// The barrier of the whole block.
__device__ inline void sync_named_barrier(unsigned) { __syncthreads(); }

namespace ptx {

// An mbarrier has the parity of its phase in bit 63, the expected count from bit 32, and the pending count below.
__device__ inline void init_mbarrier(char* address, word count) {
  store<detail::barrier_state>(address, {relaxed, cta}, pack<detail::barrier_state>(count, count));
}

// Returns the state before the arrival. With `drop`, later phases expect `count` fewer arrivals.
__device__ inline reg<detail::barrier_state> arrive_at_mbarrier(char* address, word count = 1, bool drop = false) {
  using detail::barrier_state;
  const barrier_state decrement = pack<barrier_state>(count, drop ? count.value : 0);
  const barrier_state previous = atom_add<barrier_state>(address, 0 - decrement, {acq_rel, cta});
  const barrier_state state = previous - decrement;
  // Every lane adds, so that the last arrival is not in a branch that its wavefront could schedule after a wait.
  atom_add<barrier_state>(address, unsigned(state) == 0 ? 1ull << 63 | state << 1 >> 33 : 0, {release, cta});
  return previous;
}

// Returns whether the phase with this parity is complete.
__device__ inline bool test_mbarrier_parity(const char* address, word parity, word /* timeout */ = 0) {
  detail::barrier_state state;
  load<detail::barrier_state>(address, {acquire, cta}, state);
  if (state >> 63 != parity.value % 2) return true;
  detail::pause_polling();
  return false;
}

__device__ inline bool test_mbarrier(const char* address, reg<detail::barrier_state> state, word /* timeout */ = 0) {
  return test_mbarrier_parity(address, state.value >> 63);
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
