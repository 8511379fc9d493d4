// PyTorch's warp helpers, on CUDA's warp of 32 lanes. Those of PyTorch for ROCm span the wavefront.
#ifndef HIPIFY_TORCH_WARP_H
#define HIPIFY_TORCH_WARP_H

#include "warp.h"

#ifdef __HIPCC__
namespace hipify {
namespace aten {

__device__ __forceinline__ unsigned ballot(int vote, unsigned lanes = ~0u) { return ballot_sync(lanes, vote); }

#define HIPIFY_TORCH_SHUFFLE(function, Operand)                                                                  \
  template <class Value>                                                                                         \
  __device__ __forceinline__ Value function(Value item, Operand operand, int segment = warp_size,                \
                                            unsigned lanes = ~0u) {                                              \
    return hipify::function##_sync(lanes, item, operand, segment);                                               \
  }
HIPIFY_TORCH_SHUFFLE(shfl, int)
HIPIFY_TORCH_SHUFFLE(shfl_up, unsigned)
HIPIFY_TORCH_SHUFFLE(shfl_down, unsigned)
HIPIFY_TORCH_SHUFFLE(shfl_xor, int)
#undef HIPIFY_TORCH_SHUFFLE

}  // namespace aten
}  // namespace hipify
#endif

#endif
