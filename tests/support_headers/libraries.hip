// The templates that need half types or hipCUB, which the HIP 7 core headers do not include.
#include "atomics.h"
#include "cache_hints.h"
#include "cub_lanes.h"
#include "cub_warp.h"

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

template <class Value> __device__ void add(Value* values) {
  atomicAdd(values, hipify::shfl_xor_sync(~0u, __ldg(values + 1), 1));
  atomicAdd_block(values, hipify::ldcg(values + 2));
  __stcs(values, __ldcs(values + 3));
}

__global__ void halves(__half* halves, __half2* half_pairs, __hip_bfloat16* brains, __hip_bfloat162* brain_pairs) {
  add(halves), add(half_pairs), add(brains), add(brain_pairs);
  atomicAdd(halves, 1.0f);
}

__global__ void collectives(int* values) {
  static_assert(std::is_same<hipify::WarpScan<int>, hipcub::WarpScan<int, 32>>::value, "");
  __shared__ hipify::WarpReduce<int>::TempStorage storage[4];
  const int total = hipify::WarpReduce<int>(storage[hipify::WarpId()]).Sum(values[threadIdx.x]);
  values[threadIdx.x] = hipify::ShuffleUp<8>(total, 1, 0, hipify::WarpMask<8>(1)) + hipify::MatchAny<4>(total);
}
