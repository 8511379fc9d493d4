// The hand port: each wavefront computes 32 rows, and as many columns as it has lanes, with AMD's matrix built-ins.
#ifdef __gfx1100__
constexpr int wavefront_size = 32, operand_size = 16;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)
#define RESULT_ROW(index) (2 * (index) + threadIdx.x / 16 % 2)
#else
constexpr int wavefront_size = 64, operand_size = 4;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#define RESULT_ROW(index) ((index) + threadIdx.x / 16 % 4 * 4)
#endif

__global__ void __launch_bounds__(thread_count) multiply(const half *first, const half *second, float *c) {
  constexpr int column_tiles = wavefront_size / 16, sum_size = 256 / wavefront_size;
  typedef _Float16 Operand __attribute__((ext_vector_type(operand_size), aligned(operand_size == 4 ? 8 : 16)));
  typedef float Sum __attribute__((ext_vector_type(sum_size)));
  Sum sums[2 * column_tiles] = {};
  const int row = threadIdx.x / 64 * 32, column = threadIdx.x % 64 / wavefront_size * 32;

  const auto load_operand = [](const Tile &source, int first_row, int k) {
    return *reinterpret_cast<const Operand *>(&source[first_row + threadIdx.x % 16][k + threadIdx.x / 16 * operand_size % 16]);
  };

  visit_tiles(first, second, [&](const Tile &left, const Tile &right, int k) {
#pragma unroll
    for (int i = 0; i < 2 * column_tiles; ++i)
      sums[i] = MULTIPLY(load_operand(left, row + i % 2 * 16, k), load_operand(right, column + i / 2 * 16, k), sums[i]);
  });

#pragma unroll
  for (int i = 0; i < 2 * column_tiles; ++i)
    for (int index = 0; index < sum_size; ++index)
      c[(row + i % 2 * 16 + RESULT_ROW(index)) * tile + column + i / 2 * 16 + threadIdx.x % 16] = sums[i][index];
}
