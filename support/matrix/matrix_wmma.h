// The product of matrix_product.h with the WMMA instructions of gfx11.
//
// WMMA takes all 16 elements of line `lane % 16` of each operand from a lane. It gives that lane the elements of column
// `lane % 16` in the rows `2 * index + lane / 16`. The lines are assigned so that these include the lane's results.
#ifndef HIPIFY_MATRIX_WMMA_H
#define HIPIFY_MATRIX_WMMA_H

#include "matrix_mfma.h"
#include "round_nearest.h"
#include "warp.h"

#if defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1102__) || defined(__gfx1103__) || \
    defined(__gfx1150__) || defined(__gfx1151__)
#if __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
#define HIPIFY_HAS_WMMA
#endif
#endif

#ifdef HIPIFY_HAS_WMMA
namespace hipify {
namespace matrix {

template <class Value, int Count>
using vector = Value __attribute__((ext_vector_type(Count)));

__device__ __forceinline__ vector<float, 8> run_wmma(f16, registers<unsigned, 8> left, registers<unsigned, 8> right, vector<float, 8> sums) {
  using Line = vector<_Float16, 16>;
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(detail::same_bits<Line>(left), detail::same_bits<Line>(right), sums);
}

__device__ __forceinline__ vector<float, 8> run_wmma(bf16, registers<unsigned, 8> left, registers<unsigned, 8> right, vector<float, 8> sums) {
  using Line = vector<short, 16>;
  return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(detail::same_bits<Line>(left), detail::same_bits<Line>(right), sums);
}

template <class Format, typename std::enable_if<sizeof(Format) == 1 && std::is_integral<Format>::value, int>::type = 0>
__device__ __forceinline__ vector<int, 8> run_wmma(Format, registers<unsigned, 4> left, registers<unsigned, 4> right, vector<int, 8> sums) {
  using Line = vector<int, 4>;
  constexpr bool is_signed = std::is_signed<Format>::value;
  return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(is_signed, detail::same_bits<Line>(left), is_signed, detail::same_bits<Line>(right), sums, false);
}

// Returns words `first` to `first + Count / 4 - 1` of the four lanes that have `line`, padded with zeros.
template <int Count, int Depth>
__device__ __forceinline__ registers<unsigned, Count> gather_line(const unsigned (&words)[Depth], int first, unsigned line) {
  registers<unsigned, Count> gathered;
  HIPIFY_UNROLLED_FOR(index, Count)
    gathered[index] = first + index / 4 < Depth ? shfl_sync(~0u, words[first + index / 4], int(line * 4 + index % 4)) : 0;
  return gathered;
}

template <class Format, class Sum, int Depth, int RowTiles, int ColumnTiles,
          typename std::enable_if<RowTiles % 2 == 0 && !std::is_same<Format, tf32>::value, int>::type = 0>
__device__ __forceinline__ bool try_multiply_with_matrix_cores(Format format, Format, const unsigned (&left)[RowTiles][Depth],
                                                               const unsigned (&right)[ColumnTiles][Depth],
                                                               Sum (&sums)[ColumnTiles][RowTiles][2]) {
  constexpr int word_count = std::is_integral<Sum>::value ? 4 : 8, step = word_count / 4;
  const unsigned lane = lane_id(), row = lane % 2 * 4 + lane / 4 % 4;
  HIPIFY_UNROLLED_FOR(pair, RowTiles / 2) HIPIFY_UNROLLED_FOR(column_tile, ColumnTiles) HIPIFY_UNROLLED_FOR(index, 2) {
    vector<Sum, 8> products = {};
    HIPIFY_UNROLLED_FOR(slice, (Depth + step - 1) / step) {
      auto rows = gather_line<word_count>(left[2 * pair], slice * step, row);
      const auto odd_rows = gather_line<word_count>(left[2 * pair + 1], slice * step, row);
      HIPIFY_UNROLLED_FOR(word, word_count) rows[word] = lane & 2 ? odd_rows[word] : rows[word];
      products = run_wmma(format, rows, gather_line<word_count>(right[column_tile], slice * step, lane % 4 * 2 + index), products);
    }
    HIPIFY_UNROLLED_FOR(tile, 2) {
      // `opaque` keeps the compiler from turning the selections into an indexed access.
      const Sum first = detail::opaque(Sum(products[tile])), second = detail::opaque(Sum(products[2 + tile]));
      const Sum third = detail::opaque(Sum(products[4 + tile])), fourth = detail::opaque(Sum(products[6 + tile]));
      Sum& sum = sums[column_tile][2 * pair + tile][index];
      sum = add_sums(sum, lane & 8 ? (lane & 4 ? fourth : third) : (lane & 4 ? second : first));
    }
  }
  return true;
}

}  // namespace matrix
}  // namespace hipify
#endif
#endif
