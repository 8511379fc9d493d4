// Instantiates the templates of the concurrency headers, so that they reach code generation.
#include "address_spaces.h"
#include "atomics.h"
#include "cache_hints.h"
#include "execution.h"
#include "group_copy.h"
#include "group_reduce.h"
#include "libcu_pipeline.h"
#include "nv_atomic.h"
#include "surfaces.h"
#include "warp_match.h"

namespace cg = cooperative_groups;

__global__ void warps(float* reals, int* counts) {
  int same;
  reals[1] = hipify::shfl_sync(~0u, reals[0], 0) + hipify::shfl_down(reals[2], 1);
  counts[0] = hipify::match_any_sync(~0u, reals[3]) + hipify::match_all_sync(~0u, counts[1], &same) +
              hipify::reduce_min_sync(~0u, counts[2]) + hipify::uni_sync(~0u, same);
  hipify::syncwarp();
}

__global__ void groups(float2* pairs, int* counts) {
  __shared__ cg::block_tile_memory<256> scratch;
  __shared__ int staged[64];
  cg::thread_block block = cg::this_thread_block(scratch);
  cg::memcpy_async(block, staged, counts, sizeof staged);
  cg::wait(block);
  auto wide = cg::tiled_partition<128>(block);
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(wide);
  auto peers = cg::labeled_partition(cg::coalesced_threads(), counts + staged[threadIdx.x]);
  cg::thread_group any_group = cg::tiled_partition(block, 16);
  sync(any_group);
  pairs[0] = tile.shfl_xor(pairs[1], 1);
  counts[0] = cg::reduce(wide, counts[1], cg::greater<int>()) + cg::exclusive_scan(peers, counts[2]) +
              cg::inclusive_scan(wide, counts[3]) + cg::invoke_one_broadcast(tile, [&] { return counts[4]; });
  cg::this_grid().sync();
}

__global__ void atomics(unsigned short* shorts, long long* longs, unsigned* words, float4* quads, double* reals) {
  atomicCAS(shorts, 1, 2);
  atomicOr(longs, 1);
  atomicXor_system(longs, 1);
  atomicInc_system(words, 9);
  atomicDec_block(words, 9);
  atomicCAS_block(words, 1, 2);
  atomicAdd(quads, quads[1]);
  atomicAdd_block(reals, 1);
  __nv_atomic_store_n(words, __nv_atomic_load_n(words + 1, __NV_ATOMIC_ACQUIRE), __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  cuda::atomic_ref<double, cuda::thread_scope_device>(reals[1]).fetch_add(1, cuda::memory_order_relaxed);
  cuda::atomic_ref<unsigned>(*words) |= 1;
  __shared__ cuda::atomic<int, cuda::thread_scope_block> tally;
  tally = 0;
  int expected = ++tally;
  tally.compare_exchange_weak(expected, tally.fetch_max(3), cuda::std::memory_order_acq_rel);
  cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
}

template <class Value> __device__ void hint(Value* values) {
  __stcs(values, __ldcs(values + 1));
  __stcg(values + 2, hipify::ldcg(values + 3));
  __stwt(values + 4, __ldcv(values + 5));
  __stwb(values + 6, __ldca(values + 7));
}

__global__ void hints(char* bytes, short2* shorts, double* reals, float4* quads) {
  hint(bytes), hint(shorts), hint(reals), hint(quads);
  __shared__ char staged[4];
  if (__isGlobal(bytes)) *static_cast<char*>(__cvta_shared_to_generic(__cvta_generic_to_shared(staged))) = 1;
  __nanosleep(100);
  if (*bytes) __trap();
}

__global__ void pipelines(float4* quads) {
  __shared__ float4 staged[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(block, staged, quads, cuda::aligned_size_t<16>(sizeof staged), barrier);
  barrier.wait(barrier.arrive());
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(staged + threadIdx.x, quads + threadIdx.x, sizeof(float4), pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  cuda::std::pair<float, float> ends{staged[0].x, staged[63].x};
  cuda::std::swap(ends.first, ends.second);
  quads[0].x = cuda::std::identity()(ends.first);
  pipeline.consumer_release();
}

__global__ void surfaces(hipSurfaceObject_t surface, int column) {
  hipify::surf2Dwrite(hipify::surf2Dread<uchar4>(surface, column, 1), surface, column, 2, hipBoundaryModeClamp);
  hipify::surf3Dwrite(hipify::surf1Dread<float>(surface, column, hipBoundaryModeClamp), surface, column, 2, 3, hipBoundaryModeClamp);
}
