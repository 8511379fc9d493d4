// CUB's lane helpers for a 32-lane warp. hipCUB's span the wavefront, and ignore masks and bounds.
#ifndef HIPIFY_CUB_LANES_H
#define HIPIFY_CUB_LANES_H

#include "warp_match.h"

#define HIPIFY_WARP_THREADS(architecture) 32
#define HIPIFY_LOG_WARP_THREADS(architecture) 5

#ifdef __HIPCC__
namespace hipify {

__device__ inline unsigned WarpId() { return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32; }

template <int Lanes, int = 0> __host__ __device__ inline unsigned WarpMask(unsigned logical_warp) {
  const bool tiles_the_warp = Lanes < 32 && (Lanes & (Lanes - 1)) == 0;
  return ~0u >> (32 - Lanes) << (tiles_the_warp ? logical_warp * Lanes : 0);
}

template <int Lanes, class Value> __device__ inline Value ShuffleIndex(HIPIFY_MAYBE_UNSET Value item, int source, unsigned lanes) {
  return detail::shuffle<detail::Shuffle::index>(lanes, item, source, Lanes);
}

template <int Lanes, class Value>
__device__ inline Value ShuffleUp(HIPIFY_MAYBE_UNSET Value item, int delta, int first, unsigned lanes) {
  const int own = lane_id() % Lanes;
  return ShuffleIndex<Lanes>(item, own - delta >= first ? own - delta : own, lanes);
}

template <int Lanes, class Value>
__device__ inline Value ShuffleDown(HIPIFY_MAYBE_UNSET Value item, int delta, int last, unsigned lanes) {
  const int own = lane_id() % Lanes;
  return ShuffleIndex<Lanes>(item, own + delta <= last % Lanes ? own + delta : own, lanes);
}

template <int LabelBits, int Lanes = 32> __device__ inline unsigned MatchAny(unsigned label) {
  return match_any_sync(~0u >> (32 - Lanes), label & (~0u >> (32 - LabelBits)));
}

}  // namespace hipify
#endif

#endif
