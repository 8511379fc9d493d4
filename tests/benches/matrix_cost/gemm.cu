// A tiled half-precision GEMM, C = A * transpose(B). The file that the macro FORM names supplies the kernel.
#include <cstdio>
#include <cuda_fp16.h>

constexpr int tile = 64, depth = 32, stride = depth + 8, inner = 1024, thread_count = 128;
using Tile = half[tile][stride];

// Calls `accumulate(left, right, k)` for each 16 columns of the tiles of `a` and `b`.
template <class Accumulate> __device__ __forceinline__ void visit_tiles(const half *a, const half *b, Accumulate accumulate) {
  __shared__ __align__(32) Tile left, right;
  for (int k = 0; k < inner; k += depth) {
    for (int step = 0; step < 2; ++step) {
      const int row = threadIdx.x / 4 + 32 * step, column = threadIdx.x % 4 * 8;
      *reinterpret_cast<int4 *>(&left[row][column]) = *reinterpret_cast<const int4 *>(a + row * inner + k + column);
      *reinterpret_cast<int4 *>(&right[row][column]) = *reinterpret_cast<const int4 *>(b + row * inner + k + column);
    }
    __syncthreads();
    accumulate(left, right, 0);
    accumulate(left, right, 16);
    __syncthreads();
  }
}

#include FORM

int main() {
  half *a, *b;
  float *c;
  cudaMallocManaged(&a, tile * inner * sizeof(half));
  cudaMallocManaged(&b, tile * inner * sizeof(half));
  cudaMallocManaged(&c, tile * tile * sizeof(float));
  for (int index = 0; index < tile * inner; ++index) a[index] = float(index % 7 - 3), b[index] = float(index % 11 - 5);
  multiply<<<1, thread_count>>>(a, b, c);
  cudaDeviceSynchronize();
  for (int index = 0; index < tile * tile; ++index) {
    int expected = 0;
    for (int k = 0; k < inner; ++k) expected += ((index / tile * inner + k) % 7 - 3) * ((index % tile * inner + k) % 11 - 5);
    if (c[index] != expected) return printf("element %d is %g, expected %d\n", index, c[index], expected), 1;
  }
}
