// The product of matrix_product.h on the matrix cores of gfx90a and gfx942.
//
// A 16x16 MFMA takes line `lane % 16` and part `lane / 16` of each operand from a lane. Here lines 0 to 7 are one warp's
// tile, and lines 8 to 15 the other's. Two of the four 8x8 blocks of the result are those warps' products. The other two
// are discarded, so a NaN in one warp cannot reach the other.
#ifndef HIPIFY_MATRIX_MFMA_H
#define HIPIFY_MATRIX_MFMA_H

#include "matrix_formats.h"

#ifdef __HIPCC__
namespace hipify {
namespace matrix {

// The overload for the formats, shapes and GPUs without a matrix instruction.
template <class... Operands>
__device__ __forceinline__ bool try_multiply_with_matrix_cores(const Operands&...) {
  return false;
}

#if (defined(__gfx90a__) || defined(__gfx942__)) && !defined(HIPIFY_NO_MFMA)

template <class Value>
using vector4 = Value __attribute__((ext_vector_type(4)));

// Returns words `first` and `first + 1` as a `Packed`, padded with zeros.
template <class Packed, int Depth>
__device__ __forceinline__ Packed pack_words(const registers<unsigned, Depth>& words, int first) {
  return detail::same_bits<Packed>(registers<unsigned, 2>{{words[first], first + 1 < Depth ? words[first + 1] : 0}});
}

// gfx90a's 16-bit MFMA instructions flush subnormal inputs, so it converts the elements to float, as tf32 always does.
template <class Format, int Depth, int Count = Format::count>
__device__ __forceinline__ vector4<float> run_mfma(Format, registers<unsigned, Depth> first, registers<unsigned, Depth> second) {
  vector4<float> sums = {};
  HIPIFY_UNROLLED_FOR(word, Depth) HIPIFY_UNROLLED_FOR(index, Count)
    sums = __builtin_amdgcn_mfma_f32_16x16x4f32(Format::decode_element(first[word], index),
                                                Format::decode_element(second[word], index), sums, 0, 0, 0);
  return sums;
}

#define HIPIFY_DEFINE_MFMA(Format, Sum, Packed, instruction)                                                           \
  template <int Depth>                                                                                                 \
  __device__ __forceinline__ vector4<Sum> run_mfma(Format, registers<unsigned, Depth> first, registers<unsigned, Depth> second) { \
    vector4<Sum> sums = {};                                                                                            \
    HIPIFY_UNROLLED_FOR(pair, (Depth + 1) / 2)                                                                         \
      sums = instruction(pack_words<Packed>(first, 2 * pair), pack_words<Packed>(second, 2 * pair), sums, 0, 0, 0);    \
    return sums;                                                                                                       \
  }
#ifdef __gfx942__
HIPIFY_DEFINE_MFMA(f16, float, vector4<_Float16>, __builtin_amdgcn_mfma_f32_16x16x16f16)
HIPIFY_DEFINE_MFMA(bf16, float, vector4<short>, __builtin_amdgcn_mfma_f32_16x16x16bf16_1k)
HIPIFY_DEFINE_MFMA(s8, int, long long, __builtin_amdgcn_mfma_i32_16x16x32_i8)
#else
template <int Depth>
__device__ __forceinline__ vector4<int> run_mfma(s8, registers<unsigned, Depth> first, registers<unsigned, Depth> second) {
  vector4<int> sums = {};
  HIPIFY_UNROLLED_FOR(word, Depth) sums = __builtin_amdgcn_mfma_i32_16x16x16i8(first[word], second[word], sums, 0, 0, 0);
  return sums;
}
#endif
#undef HIPIFY_DEFINE_MFMA

template <class Value>
__device__ __forceinline__ Value read_wavefront_lane(Value value, unsigned lane) {
  return detail::same_bits<Value>(__builtin_amdgcn_ds_bpermute(int(lane * 4), detail::same_bits<int>(value)));
}

template <int Depth>
__device__ __forceinline__ registers<unsigned, Depth> gather_tile(const unsigned (&words)[Depth], unsigned lane) {
  registers<unsigned, Depth> gathered;
  HIPIFY_UNROLLED_FOR(word, Depth) gathered[word] = read_wavefront_lane(words[word], lane);
  return gathered;
}

// Returns false, and does nothing, unless both warps are active: MFMA ignores the execution mask.
template <class Format, class Sum, int Depth, int RowTiles, int ColumnTiles,
          typename std::enable_if<RowTiles % 2 == 0 && !std::is_same<Format, u8>::value, int>::type = 0>
__device__ __forceinline__ bool try_multiply_with_matrix_cores(Format format, Format, const unsigned (&left)[RowTiles][Depth],
                                                       const unsigned (&right)[ColumnTiles][Depth],
                                                       Sum (&sums)[ColumnTiles][RowTiles][2]) {
  if (__builtin_expect(__builtin_amdgcn_read_exec() != ~0ull, false)) return false;
  const unsigned lane = __lane_id(), operand_lane = lane % 16 * 4 + lane / 16;
  // A lane gets 4 columns of one row. Odd row tiles swap the warps, so each lane gets useful results from exactly one
  // tile of a pair. It offers them in the order in which the lanes with even and odd parts read them.
  const bool has_even_tile = lane / 8 % 2 == lane / 32, is_odd_part = lane % 2;
  const unsigned result_lane = (lane / 32 * 40 + lane / 2 % 2 * 16 + lane / 4 % 8) ^ lane % 2 * 8;
  HIPIFY_UNROLLED_FOR(pair, RowTiles / 2) {
    const auto even_rows = gather_tile(left[2 * pair], operand_lane), odd_rows = gather_tile(left[2 * pair + 1], operand_lane ^ 32);
    HIPIFY_UNROLLED_FOR(column_tile, ColumnTiles) {
      const auto columns = gather_tile(right[column_tile], operand_lane);
      const vector4<Sum> even = run_mfma(format, columns, even_rows), odd = run_mfma(format, columns, odd_rows);
      HIPIFY_UNROLLED_FOR(index, 2) {
        const Sum first = read_wavefront_lane<Sum>(has_even_tile ? even[index] : odd[index + 2], result_lane);
        const Sum second = read_wavefront_lane<Sum>(has_even_tile ? even[index + 2] : odd[index], result_lane ^ 8);
        Sum &even_sum = sums[column_tile][2 * pair][index], &odd_sum = sums[column_tile][2 * pair + 1][index];
        even_sum = add_sums(even_sum, is_odd_part ? second : first);
        odd_sum = add_sums(odd_sum, is_odd_part ? first : second);
      }
    }
  }
  return true;
}

#endif

}  // namespace matrix
}  // namespace hipify
#endif
#endif
