// Each warp computes 32x32 elements with ldmatrix and mma.sync.
__device__ __forceinline__ void load_matrices(unsigned (&r)[4], const half *row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(unsigned(__cvta_generic_to_shared(row))));
}

__global__ void __launch_bounds__(thread_count) multiply(const half *first, const half *second, float *c) {
  float sums[8][4] = {};
  const int row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32, lane = threadIdx.x % 32;

  visit_tiles(first, second, [&](const Tile &left, const Tile &right, int k) {
    unsigned a[2][4], b[2][4];
    for (int i = 0; i < 2; ++i) {
      load_matrices(a[i], &left[row + 16 * i + lane % 16][k + lane / 16 * 8]);
      load_matrices(b[i], &right[column + 16 * i + lane % 16][k + lane / 16 * 8]);
    }
#pragma unroll
    for (int i = 0; i < 8; ++i)
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                   : "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
                   : "r"(a[i / 4][0]), "r"(a[i / 4][1]), "r"(a[i / 4][2]), "r"(a[i / 4][3]), "r"(b[i / 2 % 2][i % 2]),
                     "r"(b[i / 2 % 2][i % 2 + 2]));
  });

#pragma unroll
  for (int i = 0; i < 32; ++i)
    c[(row + i / 16 * 16 + i / 2 % 2 * 8 + lane / 4) * tile + column + i / 4 % 4 * 8 + lane % 4 * 2 + i % 2] = sums[i / 4][i % 4];
}
