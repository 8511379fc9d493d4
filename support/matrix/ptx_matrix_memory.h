// PTX's ldmatrix, stmatrix and movmatrix, for 8x8 matrices of 16-bit elements.
//
// Lane 4 * row + part has the elements 2 * part and 2 * part + 1 of a row. Lane 8 * matrix + row supplies that row's address.
#ifndef HIPIFY_PTX_MATRIX_MEMORY_H
#define HIPIFY_PTX_MATRIX_MEMORY_H

#include "ptx_memory.h"
#include "warp.h"

#ifdef __HIPCC__
namespace hipify {
namespace detail {

// Returns the address of byte `offset` in row `row` of the matrices, counted across all of them.
__device__ __forceinline__ char* get_matrix_address(const char* own_row, unsigned row, unsigned offset) {
  return ptx::shared(shfl_sync(~0u, unsigned(__cvta_generic_to_shared(own_row)), int(row)) + offset);
}

template <bool Transpose>
__device__ __forceinline__ unsigned load_matrix_word(const char* own_row, unsigned matrix_index) {
  const unsigned row = lane_id() / 4, part = lane_id() % 4;
  unsigned short elements[2];
  if (Transpose) {
    for (unsigned index = 0; index < 2; ++index) {
      const char* const source = get_matrix_address(own_row, 8 * matrix_index + 2 * part + index, 2 * row);
      __builtin_memcpy(&elements[index], __builtin_assume_aligned(source, 2), 2);
    }
  } else {
    __builtin_memcpy(elements, __builtin_assume_aligned(get_matrix_address(own_row, 8 * matrix_index + row, 4 * part), 4), 4);
  }
  return same_bits<unsigned>(elements);
}

}  // namespace detail

namespace ptx {

__device__ __forceinline__ word transpose_matrix(word elements) {
  const int first_lane = lane_id() % 4 * 8 + lane_id() / 8, shift_count = lane_id() / 4 % 2 * 16;
  const unsigned low = shfl_sync(~0u, elements.value, first_lane), high = shfl_sync(~0u, elements.value, first_lane + 4);
  return pack<unsigned>(low >> shift_count, high >> shift_count);
}

template <bool Transpose, class... Parts>
__device__ __forceinline__ void load_matrices(const char* own_row, Parts&&... results) {
  unsigned index = 0;
  const int in_order[] = {(results = word(detail::load_matrix_word<Transpose>(own_row, index++)), 0)...};
  static_cast<void>(in_order);
}

template <bool Transpose, class... Parts>
__device__ __forceinline__ void store_matrices(const char* own_row, Parts... parts) {
  const unsigned words[] = {(Transpose ? transpose_matrix(parts) : word(parts)).value...};
  for (unsigned index = 0; index < sizeof...(Parts); ++index) {
    char* const target = detail::get_matrix_address(own_row, 8 * index + lane_id() / 4, lane_id() % 4 * 4);
    __builtin_memcpy(__builtin_assume_aligned(target, 4), &words[index], 4);
  }
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
