// A warp's matrix product, on operands in the register layout of NVIDIA's tensor cores.
//
// An operand consists of tiles of 8 lines: rows of the left operand, or columns of the right one. Lane 4 * line + part
// has `Depth` words of that line in each tile. Both operands distribute the summation index alike over parts and words.
// Of each 8x8 tile of the result, lane 4 * row + part has the columns 2 * part and 2 * part + 1.
#ifndef HIPIFY_MATRIX_PRODUCT_H
#define HIPIFY_MATRIX_PRODUCT_H

#include "matrix_formats.h"
#include "matrix_mfma.h"
#include "matrix_wmma.h"
#include "warp.h"

#ifdef __HIPCC__
namespace hipify {
namespace matrix {

// The reference form, for any GPU. It involves only the calling warp.
template <class Left, class Right, class Word, class Sum, int Depth, int RowTiles, int ColumnTiles>
__device__ __forceinline__ void multiply_with_shuffles(const Word (&left)[RowTiles][Depth], const Word (&right)[ColumnTiles][Depth],
                                                       Sum (&sums)[ColumnTiles][RowTiles][2]) {
  const int row_lane = lane_id() & 28, column_lane = lane_id() % 4 * 8;
  HIPIFY_UNROLLED_FOR(word, Depth) HIPIFY_UNROLLED_FOR(part, 4) {
    Word rows[RowTiles];
    HIPIFY_UNROLLED_FOR(row_tile, RowTiles) rows[row_tile] = shfl_sync(~0u, left[row_tile][word], row_lane + part);
    HIPIFY_UNROLLED_FOR(column_tile, ColumnTiles) HIPIFY_UNROLLED_FOR(index, 2) {
      const Word column = shfl_sync(~0u, right[column_tile][word], column_lane + 4 * index + part);
      HIPIFY_UNROLLED_FOR(row_tile, RowTiles) {
        Sum& sum = sums[column_tile][row_tile][index];
        sum = add_dot_product(Left(), Right(), rows[row_tile], column, sum);
      }
    }
  }
}

// Adds the product of `left` and `right` to `sums`.
template <class Left, class Right, class Word, class Sum, int Depth, int RowTiles, int ColumnTiles>
__device__ __forceinline__ void add_product(const Word (&left)[RowTiles][Depth], const Word (&right)[ColumnTiles][Depth],
                                            Sum (&sums)[ColumnTiles][RowTiles][2]) {
  if (!try_multiply_with_matrix_cores(Left(), Right(), left, right, sums)) multiply_with_shuffles<Left, Right>(left, right, sums);
}

template <class Sum>
__device__ __forceinline__ Sum add_saturated(Sum lhs, Sum rhs) {
  return Sum(detail::clamp_to<int, long long>(static_cast<long long>(lhs) + rhs));
}

// With `saturate`, an integer result is clamped to the range of int. The product alone cannot overflow.
template <class Left, class Right, class Word, class Sum, int Depth, int RowTiles, int ColumnTiles>
__device__ __forceinline__ void add_product(const Word (&left)[RowTiles][Depth], const Word (&right)[ColumnTiles][Depth],
                                            Sum (&sums)[ColumnTiles][RowTiles][2], bool saturate) {
  if (!std::is_integral<Sum>::value || !saturate) return add_product<Left, Right>(left, right, sums);
  Sum products[ColumnTiles][RowTiles][2] = {};
  add_product<Left, Right>(left, right, products);
  HIPIFY_UNROLLED_FOR(column_tile, ColumnTiles) HIPIFY_UNROLLED_FOR(row_tile, RowTiles) HIPIFY_UNROLLED_FOR(index, 2) {
    Sum& sum = sums[column_tile][row_tile][index];
    sum = add_saturated(sum, products[column_tile][row_tile][index]);
  }
}

}  // namespace matrix
}  // namespace hipify
#endif
#endif
