// Ballots, shuffles, matches and reductions in three warps, of which two share a 64-lane wavefront.
// targets: gfx90a gfx942 gfx1100 rocm7:gfx942 rocm7:gfx1100
#include <cstdio>
#include <cuda_runtime.h>

constexpr int thread_count = 96, result_count = 7;

__global__ void run_collectives(unsigned (*results)[thread_count]) {
  const unsigned thread = threadIdx.x, value = thread * thread % 37;
  results[0][thread] = __ballot_sync(~0u, value % 3 == 0);
  results[1][thread] = __shfl_sync(~0u, value, thread * 7);
  results[2][thread] = __shfl_up_sync(~0u, value, 3);
  results[3][thread] = __shfl_down_sync(~0u, value, 2, 8);
  results[4][thread] = __match_any_sync(~0u, value % 4);
  results[5][thread] = __reduce_add_sync(~0u, value);
  const unsigned odd_lanes = __ballot_sync(~0u, value % 2);
  results[6][thread] = value % 2 ? __reduce_max_sync(odd_lanes, value + thread) : 0;
}

int main() {
  unsigned (*results)[thread_count];
  if (cudaMallocManaged(&results, result_count * sizeof *results) != cudaSuccess) return 1;
  run_collectives<<<1, thread_count>>>(results);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  const char *names[result_count] = {"ballot", "shfl", "shfl_up", "shfl_down", "match_any", "reduce_add", "reduce_max"};
  for (int index = 0; index < result_count; ++index) {
    printf("%s:", names[index]);
    for (int thread = 0; thread < thread_count; thread += 5) printf(" %x", results[index][thread]);
    printf("\n");
  }
}
