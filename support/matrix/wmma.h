// <mma.h>: nvcuda::wmma, and `opaque_fragment`.
//
// The elements of an `opaque_fragment` have the order that suits the GPU's matrix instructions. The translation uses it
// in a function that treats all elements of its fragments alike.
#ifndef HIPIFY_WMMA_H
#define HIPIFY_WMMA_H

#include "wmma_fragment.h"

#if defined(HIPIFY_HAS_WMMA) || (defined(__gfx942__) && !defined(HIPIFY_NO_MFMA))

namespace hipify {
namespace matrix {

// A 16x16x16 fragment. A lane has all of column `lane % 16` of matrix_b, and 8 rows of that column of an accumulator.
template <class Use, class Element, class Layout>
struct alignas(16) native_fragment {
  using element_type = Element;
  using storage_element_type = typename element_traits<Element>::Stored;
  static constexpr int num_elements = std::is_same<Use, nvcuda::wmma::accumulator>::value ? 8 : 16;
  static constexpr int num_storage_elements = num_elements;
  storage_element_type x[num_elements];
};

#ifdef HIPIFY_HAS_WMMA

// A lane has all of row `lane % 16` of matrix_a.
constexpr int native_row_length = 16;
__device__ __forceinline__ unsigned get_operand_row() { return lane_id() % 16; }
__device__ __forceinline__ unsigned get_operand_start() { return 0; }
__device__ __forceinline__ unsigned get_sum_row(int index) { return 2 * index + lane_id() / 16; }

template <class Format, class Sum, int Count>
__device__ __forceinline__ void add_native_product(const registers<unsigned, Count>& left, const registers<unsigned, Count>& right,
                                                   registers<Sum, 8>& sums) {
  sums = detail::same_bits<registers<Sum, 8>>(run_wmma(Format(), left, right, detail::same_bits<vector<Sum, 8>>(sums)));
}

#else

// The MFMA with 16 blocks of 4x4x4 is the only one that keeps a warp's results in that warp's lanes. Each 16 lanes
// compute 8 rows, whose halves are in their first and second 8 lanes.
constexpr int native_row_length = 8;
__device__ __forceinline__ unsigned get_operand_row() { return lane_id() / 16 * 8 + lane_id() % 8; }
__device__ __forceinline__ unsigned get_operand_start() { return lane_id() & 8; }
__device__ __forceinline__ unsigned get_sum_row(int index) { return lane_id() / 16 * 8 + index; }

// Each 4 blocks take `left` from their block `Block`.
#define HIPIFY_DEFINE_BLOCK_MFMA(Format, Sum, Packed, instruction)                                                        \
  template <int Block>                                                                                                    \
  __device__ __forceinline__ vector4<Sum> run_block_mfma(Format, const unsigned* left, const unsigned* right, vector4<Sum> sums) { \
    Packed first, second;                                                                                                 \
    __builtin_memcpy(&first, left, sizeof first);                                                                         \
    __builtin_memcpy(&second, right, sizeof second);                                                                      \
    return instruction(first, second, sums, 2, Block, 0);                                                                 \
  }
HIPIFY_DEFINE_BLOCK_MFMA(f16, float, vector4<_Float16>, __builtin_amdgcn_mfma_f32_4x4x4f16)
HIPIFY_DEFINE_BLOCK_MFMA(bf16, float, vector4<short>, __builtin_amdgcn_mfma_f32_4x4x4bf16_1k)
HIPIFY_DEFINE_BLOCK_MFMA(s8, int, int, __builtin_amdgcn_mfma_i32_4x4x4i8)
#undef HIPIFY_DEFINE_BLOCK_MFMA

template <class Format, class Sum, int Count>
__device__ __forceinline__ void add_products_with_shuffles(registers<unsigned, Count> left, registers<unsigned, Count> right,
                                                           registers<vector4<Sum>, 2>& rows) {
  // The empty statements keep this rare path's conversions and register copies out of the usual one.
  HIPIFY_UNROLLED_FOR(word, Count) __asm__ volatile("" : "+v"(right[word]));
  __asm__ volatile("" : "+a"(rows[0]), "+a"(rows[1]));
  HIPIFY_UNROLLED_FOR(index, 8) HIPIFY_UNROLLED_FOR(word, Count) {
    const unsigned row = shfl_sync(~0u, left[word % (Count / 2)], (lane_id() & 16) + word / (Count / 2) * 8 + index);
    rows[index / 4][index % 4] = add_dot_product(Format(), Format(), row, right[word], Sum(rows[index / 4][index % 4]));
  }
  __asm__ volatile("" : "+a"(rows[0]), "+a"(rows[1]));
}

// MFMA ignores the execution mask, so it needs both warps to be active. It has no unsigned operands.
template <class Format, class Sum, int Count>
__device__ __forceinline__ void add_native_product(const registers<unsigned, Count>& left, const registers<unsigned, Count>& right,
                                                   registers<Sum, 8>& sums) {
  using Signed = typename std::conditional<std::is_same<Format, u8>::value, s8, Format>::type;
  auto rows = detail::same_bits<registers<vector4<Sum>, 2>>(sums);
  if (__builtin_expect(std::is_same<Format, u8>::value || __builtin_amdgcn_read_exec() != ~0ull, false)) {
    add_products_with_shuffles<Format>(left, right, rows);
  } else {
    HIPIFY_UNROLLED_FOR(part, 2) {
      const unsigned *const row = left.values + part * Count / 4, *const column = right.values + part * Count / 4;
      rows[0] = run_block_mfma<0>(Signed(), row, column, rows[0]);
      rows[1] = run_block_mfma<1>(Signed(), row, column, rows[1]);
      rows[0] = run_block_mfma<2>(Signed(), row, column + Count / 2, rows[0]);
      rows[1] = run_block_mfma<3>(Signed(), row, column + Count / 2, rows[1]);
    }
  }
  sums = detail::same_bits<registers<Sum, 8>>(rows);
}

#endif

__device__ __forceinline__ unsigned get_sum_offset(int index, unsigned stride, nvcuda::wmma::layout_t order) {
  const unsigned row = get_sum_row(index), column = lane_id() % 16;
  return order == nvcuda::wmma::mem_row_major ? row * stride + column : column * stride + row;
}

}  // namespace matrix
}  // namespace hipify

namespace nvcuda {
namespace wmma {

template <class Use, int Rows, int Columns, int Inner, class Element, class Layout = void>
using opaque_fragment = typename std::conditional<Rows == 16 && Columns == 16 && Inner == 16, hipify::matrix::native_fragment<Use, Element, Layout>,
                                                  fragment<Use, Rows, Columns, Inner, Element, Layout>>::type;

#define HIPIFY_FRAGMENT(...) hipify::matrix::native_fragment<__VA_ARGS__>
#define HIPIFY_STORED typename hipify::matrix::element_traits<Element>::Stored

template <class Use, class Element, class Layout, class Value>
__device__ __forceinline__ void fill_fragment(HIPIFY_FRAGMENT(Use, Element, Layout)& target, const Value& value) {
  for (auto& element : target.x) hipify::matrix::assign_element(element, value);
}

template <class Use, class Element, class Layout>
__device__ __forceinline__ void load_matrix_sync(HIPIFY_FRAGMENT(Use, Element, Layout)& target, const HIPIFY_STORED* source, unsigned stride) {
  using namespace hipify::matrix;
  constexpr bool is_matrix_a = std::is_same<Use, matrix_a>::value;
  constexpr int count = is_matrix_a ? native_row_length : 16, size = count * sizeof *source;
  const unsigned line = is_matrix_a ? get_operand_row() : hipify::lane_id() % 16, start = is_matrix_a ? get_operand_start() : 0;
  if (is_matrix_a == std::is_same<Layout, row_major>::value) {
    // CUDA requires the matrix and its stride to be multiples of 16 bytes.
    __builtin_memcpy(static_cast<void*>(target.x), __builtin_assume_aligned(source + (line * stride + start), size < 16 ? size : 16), size);
  } else {
    HIPIFY_UNROLLED_FOR(index, count) target.x[index] = source[(start + index) * stride + line];
  }
  HIPIFY_UNROLLED_FOR(index, 16 - count) target.x[count + index] = target.x[index];
}

template <class Element>
__device__ __forceinline__ void load_matrix_sync(HIPIFY_FRAGMENT(accumulator, Element, void)& target, const HIPIFY_STORED* source,
                                                 unsigned stride, layout_t order) {
  HIPIFY_UNROLLED_FOR(index, 8) target.x[index] = source[hipify::matrix::get_sum_offset(index, stride, order)];
}

template <class Element>
__device__ __forceinline__ void store_matrix_sync(HIPIFY_STORED* target, const HIPIFY_FRAGMENT(accumulator, Element, void)& source,
                                                  unsigned stride, layout_t order) {
  hipify::syncwarp();
  HIPIFY_UNROLLED_FOR(index, 8) target[hipify::matrix::get_sum_offset(index, stride, order)] = source.x[index];
  hipify::syncwarp();
}

template <class Result, class Element, class LeftLayout, class RightLayout, class Addend>
__device__ __forceinline__ void mma_sync(HIPIFY_FRAGMENT(accumulator, Result, void)& result,
                                         const HIPIFY_FRAGMENT(matrix_a, Element, LeftLayout)& left,
                                         const HIPIFY_FRAGMENT(matrix_b, Element, RightLayout)& right,
                                         const HIPIFY_FRAGMENT(accumulator, Addend, void)& addend, bool saturate = false) {
  using namespace hipify::matrix;
  using Sum = decltype(widen_sum(addend.x[0]));
  using Words = registers<unsigned, sizeof left.x / 4>;
  const bool clamps = std::is_integral<Sum>::value && saturate;
  registers<Sum, 8> sums;
  HIPIFY_UNROLLED_FOR(index, 8) sums[index] = clamps ? 0 : widen_sum(addend.x[index]);
  add_native_product<typename element_traits<Element>::Format>(hipify::detail::same_bits<Words>(left.x), hipify::detail::same_bits<Words>(right.x), sums);
  HIPIFY_UNROLLED_FOR(index, 8)
    assign_element(result.x[index], clamps ? add_saturated(widen_sum(addend.x[index]), sums[index]) : sums[index]);
}

#undef HIPIFY_STORED
#undef HIPIFY_FRAGMENT

}  // namespace wmma
}  // namespace nvcuda

#elif defined(__HIPCC__)

namespace nvcuda {
namespace wmma {
template <class Use, int Rows, int Columns, int Inner, class Element, class Layout = void>
using opaque_fragment = fragment<Use, Rows, Columns, Inner, Element, Layout>;
}  // namespace wmma
}  // namespace nvcuda

#endif
#endif
