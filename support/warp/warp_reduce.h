// __reduce_add_sync and its kin for a 32-lane warp.
#ifndef HIPIFY_WARP_REDUCE_H
#define HIPIFY_WARP_REDUCE_H

#include "warp.h"

#ifdef __HIPCC__
namespace hipify {

namespace detail {
// Folds the items of the active lanes of the mask, and gives each of them the result.
template <class Value, class Combine>
__device__ __forceinline__ Value fold_lanes(unsigned lanes, Value item, Combine&& combine) {
  unsigned left = ballot_sync(lanes, 1);
  if (left == ~0u) {
    for (unsigned step = 16; step != 0; step >>= 1)
      item = combine(item, shuffle<Shuffle::butterfly>(lanes, item, step, warp_size));
    return item;
  }
  Value total = shuffle<Shuffle::index>(lanes, item, __ffs(static_cast<int>(left)) - 1, warp_size);
  while ((left &= left - 1) != 0)
    total = combine(total, shuffle<Shuffle::index>(lanes, item, __ffs(static_cast<int>(left)) - 1, warp_size));
  return total;
}
}  // namespace detail

#if defined(__HIP_PLATFORM_NVIDIA__) && __CUDA_ARCH__ >= 800
#define HIPIFY_REDUCE(function, Value, combined) \
  __device__ __forceinline__ Value function(unsigned lanes, Value item) { return __##function(lanes, item); }
#else
#define HIPIFY_REDUCE(function, Value, combined)                                              \
  __device__ __forceinline__ Value function(unsigned lanes, Value item) {                     \
    return detail::fold_lanes(lanes, item, [](Value lhs, Value rhs) { return Value(combined); }); \
  }
#endif
HIPIFY_REDUCE(reduce_add_sync, unsigned, lhs + rhs)
HIPIFY_REDUCE(reduce_add_sync, int, unsigned(lhs) + unsigned(rhs))
HIPIFY_REDUCE(reduce_min_sync, unsigned, lhs < rhs ? lhs : rhs)
HIPIFY_REDUCE(reduce_min_sync, int, lhs < rhs ? lhs : rhs)
HIPIFY_REDUCE(reduce_max_sync, unsigned, lhs > rhs ? lhs : rhs)
HIPIFY_REDUCE(reduce_max_sync, int, lhs > rhs ? lhs : rhs)
HIPIFY_REDUCE(reduce_and_sync, unsigned, lhs & rhs)
HIPIFY_REDUCE(reduce_or_sync, unsigned, lhs | rhs)
HIPIFY_REDUCE(reduce_xor_sync, unsigned, lhs ^ rhs)
#undef HIPIFY_REDUCE

}  // namespace hipify
#endif  // __HIPCC__

#endif
