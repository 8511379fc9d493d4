// Shared, constant, managed and local memory, atomics between blocks, recursion, and device printf.
#include <cstdio>
#include <cuda_runtime.h>

constexpr int block_count = 20, block_size = 160, bin_count = 8;

__constant__ int weights[4];
__device__ unsigned finished_block_count;
__managed__ unsigned histogram[bin_count];

__device__ __noinline__ int compute_fibonacci(int index) {
  return index < 2 ? index : compute_fibonacci(index - 1) + compute_fibonacci(index - 2);
}

__global__ void sum_blocks(volatile long long *block_sums) {
  extern __shared__ long long partial_sums[];
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int table[12];
  for (int index = 0; index < 12; ++index) table[index] = thread * index + weights[index % 4];
  const int value = table[thread % 12] + compute_fibonacci(blockIdx.x % 6);
  atomicAdd(&histogram[value % bin_count], 1);
  partial_sums[threadIdx.x] = value;
  for (int stride = 128; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride && threadIdx.x + stride < blockDim.x)
      partial_sums[threadIdx.x] += partial_sums[threadIdx.x + stride];
  }
  if (threadIdx.x != 0) return;
  block_sums[blockIdx.x] = partial_sums[0];
  __threadfence();
  if (atomicInc(&finished_block_count, gridDim.x) != gridDim.x - 1) return;
  long long total = 0;
  for (int block = 0; block < gridDim.x; ++block) total += block_sums[block];
  printf("%s %lld, mean %.3f\n", "total", total, total / double(gridDim.x * blockDim.x));
}

int main() {
  const int host_weights[4] = {3, 1, 4, 15};
  long long *block_sums;
  if (cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights) != cudaSuccess) return 1;
  if (cudaMalloc(&block_sums, block_count * sizeof *block_sums) != cudaSuccess) return 1;
  sum_blocks<<<block_count, block_size, block_size * sizeof(long long)>>>(block_sums);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int bin = 0; bin < bin_count; ++bin) printf("bin %d: %u\n", bin, histogram[bin]);
}
