// Each warp computes 32x32 elements with nvcuda::wmma.
#include <mma.h>

namespace wmma = nvcuda::wmma;

__global__ void __launch_bounds__(thread_count) multiply(const half *first, const half *second, float *c) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2] = {};
  const int row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;

  visit_tiles(first, second, [&](const Tile &left, const Tile &right, int k) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b[2];
    for (int i = 0; i < 2; ++i) {
      wmma::load_matrix_sync(a[i], &left[row + 16 * i][k], stride);
      wmma::load_matrix_sync(b[i], &right[column + 16 * i][k], stride);
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i / 2][i % 2], a[i / 2], b[i % 2], sums[i / 2][i % 2]);
  });

#pragma unroll
  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(c + (row + i / 2 * 16) * tile + column + i % 2 * 16, sums[i / 2][i % 2], tile, wmma::mem_row_major);
}
