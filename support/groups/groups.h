// <cooperative_groups.h> with CUDA's 32-lane warp.
//
// This stands in for HIP's header, whose groups span the wavefront and lack much of CUDA's interface.
// One file cannot use both.
#ifndef HIPIFY_GROUPS_H
#define HIPIFY_GROUPS_H

#include "group_lanes.h"
#include "scoped_atomic.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cooperative_groups.h>
#elif defined(__HIPCC__)
namespace cooperative_groups {
inline namespace warp32 {

namespace details {
// A tile of several warps. It holds whole wavefronts, which meet at a counter in shared memory.
template <unsigned Threads> class WideTile : public Part {
 public:
  template <class Parent> __device__ WideTile(const Parent& parent, Part part) : Part(part) {
    parent.sync();  // An earlier tile of this size may still wait at the counter.
    if (thread_rank() == 0) arrivals().total = 0;
    parent.sync();
  }

  static __device__ constexpr unsigned num_threads() { return Threads; }
  static __device__ constexpr unsigned size() { return Threads; }
  static __device__ unsigned thread_rank() { return rank_in_block() & (Threads - 1); }
  __device__ void sync() const { arrivals().wait_for((arrivals().arrive() / Threads + 1) * Threads); }

  template <class Value> __device__ Value shfl(HIPIFY_MAYBE_UNSET Value item, unsigned rank) const {
    return fold_warps(item, thread_rank() == rank % Threads, rank % Threads / 32, 1, [](Value lhs, Value) { return lhs; });
  }
  __device__ int any(int vote) const {
    return fold_warps(hipify::any(vote), hipify::lane_id() == 0, 0, Threads / 32, [](int lhs, int rhs) { return lhs | rhs; });
  }
  __device__ int all(int vote) const { return !any(!vote); }

  // One thread of a warp offers an item. Returns the fold of the offers of `warps` warps from `first` on,
  // or the thread's own item if that is none. CUDA has no such function.
  template <class Value, class Combine>
  __device__ Value fold_warps(Value item, bool offers, unsigned first, unsigned warps, Combine&& combine) const {
    __shared__ struct { unsigned char bytes[sizeof(Value)]; } offered[32];
    if (offers) __builtin_memcpy(&offered[rank_in_block() / 32], &item, sizeof(Value));
    sync();
    first += (rank_in_block() - thread_rank()) / 32;
    for (unsigned warp = 0; warp < warps; ++warp) {
      Value next = item;
      __builtin_memcpy(static_cast<void*>(&next), &offered[first + warp], sizeof(Value));
      item = warp == 0 ? next : static_cast<Value>(combine(item, next));
    }
    sync();
    return item;
  }

 private:
  using Arrivals = hipify::atomics::Arrivals<hipify::atomics::Scope::block>;
  static __device__ Arrivals& arrivals() {
    __shared__ Arrivals of_tile[1024 / Threads];
    return of_tile[rank_in_block() / Threads];
  }
};

template <unsigned Threads>
using Tile = typename std::conditional<(Threads > 32), WideTile<Threads>, WarpTile<Threads>>::type;
}  // namespace details

template <unsigned Threads, class Parent = void> class thread_block_tile;

template <unsigned Threads> class thread_block_tile<Threads, void> : public details::Tile<Threads> {
  static_assert(Threads != 0 && Threads <= 1024 && (Threads & (Threads - 1)) == 0,
                "the size of a tile is a power of two up to 1024");

 public:
  template <class Parent>
  __device__ thread_block_tile(const Parent& parent, details::Part part) : details::Tile<Threads>(parent, part) {}
};

template <unsigned Threads, class Parent> class thread_block_tile : public thread_block_tile<Threads> {
 public:
  using thread_block_tile<Threads>::thread_block_tile;
};

template <unsigned Threads, class Parent>
__device__ inline thread_block_tile<Threads, Parent> tiled_partition(const Parent& parent) {
  return {parent, details::part_of(parent, Threads)};
}

__device__ inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Group, class Function, class... Arguments>
__device__ inline auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
  typename std::decay<decltype(function(static_cast<Arguments&&>(arguments)...))>::type result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace warp32

// Where CUDA 11 kept tiles of several warps.
namespace experimental {
using warp32::this_thread_block;
using warp32::tiled_partition;
template <unsigned TileBytes = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = warp32::block_tile_memory<MaxBlockSize>;
}  // namespace experimental
}  // namespace cooperative_groups
#endif

#endif
