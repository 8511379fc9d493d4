// __match_any_sync and __match_all_sync for a 32-lane warp.
//
// They compare bits, as CUDA does. HIP's own compare with ==, and never return on a NaN.
#ifndef HIPIFY_WARP_MATCH_H
#define HIPIFY_WARP_MATCH_H

#include "warp.h"

#ifdef __HIPCC__
namespace hipify {

namespace detail {
template <class Value>
using Bits = typename std::conditional<(sizeof(Value) > 4), unsigned long long, unsigned>::type;

template <class Value> __device__ __forceinline__ Bits<Value> bits_of(Value item) {
  static_assert(sizeof(Value) <= 8, "a match compares at most 64 bits");
  Bits<Value> bits = 0;
  __builtin_memcpy(&bits, &item, sizeof(Value));
  return bits;
}
}  // namespace detail

template <class Value> __device__ __forceinline__ unsigned match_any_sync(unsigned lanes, Value item) {
  const auto bits = detail::bits_of<detail::Promoted<Value>>(item);
#if defined(__HIP_PLATFORM_NVIDIA__) && __CUDA_ARCH__ >= 700
  return __match_any_sync(lanes, bits);
#else
  // One round for each distinct value. Every lane stays to the end, so every source lane is active.
  unsigned peers = 0;
  for (unsigned left = ballot_sync(lanes, 1); left != 0;) {
    const bool same = shfl_sync(lanes, bits, __ffs(static_cast<int>(left)) - 1) == bits;
    const unsigned round = ballot_sync(lanes, same);
    peers = same ? round : peers;
    left &= ~round;
  }
  return peers;
#endif
}

template <class Value>
__device__ __forceinline__ unsigned match_all_sync(unsigned lanes, Value item, int* all_same) {
  const auto bits = detail::bits_of<detail::Promoted<Value>>(item);
  const int leader = __ffs(static_cast<int>(ballot_sync(lanes, 1))) - 1;
  const int same = all_sync(lanes, shfl_sync(lanes, bits, leader) == bits);
  *all_same = same;
  return same ? lanes : 0;
}

}  // namespace hipify
#endif  // __HIPCC__

#endif
