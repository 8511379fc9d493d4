// PTX's mma.sync.
#ifndef HIPIFY_PTX_MMA_H
#define HIPIFY_PTX_MMA_H

#include "matrix_product.h"
#include "ptx.h"

#ifdef __HIPCC__
namespace hipify {
namespace matrix {

// Distributes PTX's register list over tiles, and converts a narrow format to its wide one.
template <class Format, class = void>
struct operand_loader {
  using Wide = Format;
  static constexpr int expansion = 1;
  template <class Word>
  static __device__ __forceinline__ Word widen_word(Word word, int) { return word; }
};

template <class Format>
struct operand_loader<Format, decltype(void(typename Format::Wide()))> : Format {
  static constexpr int expansion = 2;
};

template <class Format, class Word, int Count, int Tiles, int Depth>
__device__ __forceinline__ void load_tiles(const registers<Word, Count>& words, Word (&tiles)[Tiles][Depth]) {
  using loader = operand_loader<Format>;
  HIPIFY_UNROLLED_FOR(tile, Tiles) HIPIFY_UNROLLED_FOR(word, Depth)
    tiles[tile][word] = loader::widen_word(words[word / loader::expansion * Tiles + tile], word % loader::expansion);
}

// Accumulators have one element in a register, except f16, which has two and is summed in single precision.
template <class Format>
struct accumulator_format {
  using Sum = Format;
  template <class Words>
  static __device__ __forceinline__ Sum get_element(const Words& words, int index) { return ptx::reg<Sum>(words[index]); }
  template <int Tiles>
  static __device__ __forceinline__ ptx::reg<Sum> get_register(const Sum (&sums)[Tiles][2], int index) {
    return sums[index / 2][index % 2];
  }
};

template <>
struct accumulator_format<f16> {
  using Sum = float;
  template <class Words>
  static __device__ __forceinline__ Sum get_element(const Words& words, int index) {
    return f16::decode_element(words[index / 2], index % 2);
  }
  template <int Tiles>
  static __device__ __forceinline__ ptx::word get_register(const Sum (&sums)[Tiles][2], int index) {
    return f16::encode_element(sums[index][0]) | f16::encode_element(sums[index][1]) << 16;
  }
};

}  // namespace matrix

namespace ptx {

template <class... Parts>
__device__ __forceinline__ matrix::registers<unsigned, sizeof...(Parts)> make_words(Parts... parts) {
  return {{word(parts).value...}};
}

template <class... Parts>
__device__ __forceinline__ matrix::registers<double, sizeof...(Parts)> make_doubles(Parts... parts) {
  return {{reg<double>(parts).value...}};
}

// The template arguments are the instruction's four types. The register counts determine the shape.
template <class To, class Left, class Right, class From, class Word, int LeftCount, int RightCount, class Addends, class... Parts>
__device__ __forceinline__ void mma(matrix::registers<Word, LeftCount> left, matrix::registers<Word, RightCount> right,
                                    Addends addends, modifiers how, Parts&&... results) {
  using namespace matrix;
  constexpr int row_tiles = LeftCount / RightCount, depth = RightCount * operand_loader<Right>::expansion;
  Word left_tiles[row_tiles][depth], right_tiles[1][depth];
  load_tiles<Left>(left, left_tiles);
  load_tiles<Right>(right, right_tiles);
  typename accumulator_format<To>::Sum sums[1][row_tiles][2];
  HIPIFY_UNROLLED_FOR(index, 2 * row_tiles) sums[0][index / 2][index % 2] = accumulator_format<From>::get_element(addends, index);
  add_product<typename operand_loader<Left>::Wide, typename operand_loader<Right>::Wide>(left_tiles, right_tiles, sums,
                                                                                         how.has(satfinite));
  int index = 0;
  const int in_order[] = {(results = accumulator_format<To>::get_register(sums[0], index++), 0)...};
  static_cast<void>(in_order);
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
