// <cooperative_groups/reduce.h> and <cooperative_groups/scan.h>.
#ifndef HIPIFY_GROUP_REDUCE_H
#define HIPIFY_GROUP_REDUCE_H

#include "groups.h"
#include "warp_reduce.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#elif defined(__HIPCC__)
namespace cooperative_groups {
inline namespace warp32 {

// CUDA's less and greater return the smaller and the larger value, not a truth value.
#define HIPIFY_OPERATOR(functor, combined)                                             \
  template <class Value> struct functor {                                              \
    __device__ Value operator()(Value lhs, Value rhs) const { return combined; }       \
  };
HIPIFY_OPERATOR(plus, lhs + rhs)
HIPIFY_OPERATOR(less, rhs < lhs ? rhs : lhs)
HIPIFY_OPERATOR(greater, lhs < rhs ? rhs : lhs)
HIPIFY_OPERATOR(bit_and, lhs & rhs)
HIPIFY_OPERATOR(bit_or, lhs | rhs)
HIPIFY_OPERATOR(bit_xor, lhs ^ rhs)
#undef HIPIFY_OPERATOR

namespace details {
__device__ inline WarpTile<32> this_warp() { return tiled_partition<32>(this_thread_block()); }

template <class Value, class Combine>
__device__ inline Value fold(const coalesced_group& group, Value item, Combine& combine) {
  return hipify::detail::fold_lanes(group.warp_lanes(), item, combine);
}

template <unsigned Threads, class Value, class Combine>
__device__ inline Value fold(const WarpTile<Threads>& tile, Value item, Combine& combine) {
  for (unsigned step = Threads / 2; step != 0; step >>= 1) item = combine(item, tile.shfl_xor(item, step));
  return item;
}

template <unsigned Threads, class Value, class Combine>
__device__ inline Value fold(const WideTile<Threads>& tile, Value item, Combine& combine) {
  return tile.fold_warps(fold(this_warp(), item, combine), hipify::lane_id() == 0, 0, Threads / 32, combine);
}

// A thread's scan with its own item and without.
template <class Value> struct Scan { Value inclusive, exclusive; };

template <class Group, class Value, class Combine>
__device__ inline Scan<Value> scan(const LaneGroup<Group>& lanes, Value item, Combine& combine) {
  const Group& group = static_cast<const Group&>(lanes);
  for (unsigned step = 1; step < group.num_threads(); step <<= 1) {
    Value earlier = group.shfl_up(item, step);
    if (step <= group.thread_rank()) item = combine(item, earlier);
  }
  return {item, group.shfl_up(item, 1)};
}

template <unsigned Threads, class Value, class Combine>
__device__ inline Scan<Value> scan(const WideTile<Threads>& tile, Value item, Combine& combine) {
  Scan<Value> in_warp = scan(this_warp(), item, combine);
  const unsigned warp = tile.thread_rank() / 32;
  Value earlier = tile.fold_warps(in_warp.inclusive, hipify::lane_id() == 31, 0, warp, combine);
  if (warp == 0) return in_warp;
  return {static_cast<Value>(combine(in_warp.inclusive, earlier)),
          hipify::lane_id() == 0 ? earlier : static_cast<Value>(combine(in_warp.exclusive, earlier))};
}
}  // namespace details

template <class Group, class Value, class Combine>
__device__ inline Value reduce(const Group& group, Value item, Combine combine) {
  return details::fold(group, item, combine);
}

template <class Group, class Value, class Combine = plus<Value>>
__device__ inline Value inclusive_scan(const Group& group, Value item, Combine combine = {}) {
  return details::scan(group, item, combine).inclusive;
}

template <class Group, class Value, class Combine = plus<Value>>
__device__ inline Value exclusive_scan(const Group& group, Value item, Combine combine = {}) {
  const Value earlier = details::scan(group, item, combine).exclusive;
  return group.thread_rank() == 0 ? Value{} : earlier;
}

}  // namespace warp32
}  // namespace cooperative_groups
#endif

#endif
