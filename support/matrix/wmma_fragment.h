// The fragments and functions of nvcuda::wmma, for a warp of 32 lanes on any AMD GPU.
//
// A fragment has the same elements, in the same order, as on sm_80 and sm_90. CUDA leaves that order unspecified, but
// programs depend on it.
#ifndef HIPIFY_WMMA_FRAGMENT_H
#define HIPIFY_WMMA_FRAGMENT_H

#include "half_types.h"
#include "matrix_product.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <mma.h>
#elif defined(__HIPCC__)

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

}  // namespace wmma
}  // namespace nvcuda

namespace hipify {
namespace matrix {

template <class Element> struct element_traits { using Stored = Element; using Format = Element; };
template <> struct element_traits<char> { using Stored = char; using Format = s8; };
template <> struct element_traits<__half> { using Stored = __half; using Format = f16; };
template <> struct element_traits<detail::bfloat> { using Stored = detail::bfloat; using Format = bf16; };
template <> struct element_traits<nvcuda::wmma::precision::tf32> { using Stored = float; using Format = tf32; };

// The layout of a matrix_a or matrix_b fragment. A shape with fewer rows than columns is computed transposed, so the
// primary operand, which is the left one of `add_product`, is then matrix_b.
template <class Use, int Rows, int Columns, int Inner, class Element>
struct fragment_layout {
  using Stored = typename element_traits<Element>::Stored;
  using Word = typename std::conditional<sizeof(Stored) == 8, double, unsigned>::type;
  static constexpr bool is_matrix_a = std::is_same<Use, nvcuda::wmma::matrix_a>::value;
  static constexpr bool is_primary = is_matrix_a == (Rows >= Columns);
  static constexpr int word_elements = sizeof(Word) / sizeof(Stored), depth = Inner / word_elements / 4;
  static constexpr int tile_count = (is_matrix_a ? Rows : Columns) / 8, distinct_count = tile_count * depth * word_elements;
  // A fragment of halves repeats its elements until it has 16.
  static constexpr int element_count = std::is_same<Element, __half>::value ? 16 : distinct_count;

  // Returns the index of the first element of a word. The primary operand interleaves pairs of tiles.
  static constexpr int get_element_index(int tile, int word) {
    return word_elements * (is_primary && tile_count > 1 ? (tile / 2 * depth + word) * 2 + tile % 2 : tile * depth + word);
  }

  static __device__ __forceinline__ void load_tiles(const Stored* elements, Word (&tiles)[tile_count][depth]) {
    HIPIFY_UNROLLED_FOR(tile, tile_count) HIPIFY_UNROLLED_FOR(word, depth)
      __builtin_memcpy(&tiles[tile][word], elements + get_element_index(tile, word), sizeof(Word));
  }
};

template <int Rows, int Columns, int Inner, class Element>
struct fragment_layout<nvcuda::wmma::accumulator, Rows, Columns, Inner, Element> {
  static constexpr int element_count = Rows * Columns / warp_size;
  static constexpr int primary_tiles = (Rows >= Columns ? Rows : Columns) / 8;

  static __device__ __forceinline__ unsigned get_memory_offset(int index, unsigned stride, nvcuda::wmma::layout_t layout) {
    const unsigned primary = index / 2 % primary_tiles * 8 + lane_id() / 4;
    const unsigned secondary = index / 2 / primary_tiles * 8 + lane_id() % 4 * 2 + index % 2;
    return (Rows >= Columns) == (layout == nvcuda::wmma::mem_row_major) ? primary * stride + secondary : secondary * stride + primary;
  }
};

// These do not use __half's conversion operators, which a program may disable.
template <class Value> __device__ __forceinline__ Value widen_sum(Value value) { return value; }
__device__ __forceinline__ float widen_sum(__half value) { return __half2float(value); }
template <class Target, class Value> __device__ __forceinline__ void assign_element(Target& target, const Value& value) {
  target = static_cast<Target>(value);
}
template <class Value, typename std::enable_if<std::is_arithmetic<Value>::value, int>::type = 0>
__device__ __forceinline__ void assign_element(__half& target, const Value& value) {
  target = __float2half(static_cast<float>(value));
}

template <class Format, class Primary, class Secondary, class Result, class Addend>
__device__ __forceinline__ void multiply_fragments(Result& result, const Primary& primary, const Secondary& secondary,
                                                   const Addend& addend, bool saturate) {
  using left_layout = typename Primary::hipify_layout;
  using right_layout = typename Secondary::hipify_layout;
  constexpr int row_tiles = left_layout::tile_count;
  typename left_layout::Word left[row_tiles][left_layout::depth], right[right_layout::tile_count][left_layout::depth];
  left_layout::load_tiles(primary.x, left);
  right_layout::load_tiles(secondary.x, right);
  decltype(widen_sum(addend.x[0])) sums[right_layout::tile_count][row_tiles][2];
  HIPIFY_UNROLLED_FOR(index, Addend::num_elements)
    sums[index / 2 / row_tiles][index / 2 % row_tiles][index % 2] = widen_sum(addend.x[index]);
  add_product<Format, Format>(left, right, sums, saturate);
  HIPIFY_UNROLLED_FOR(index, Result::num_elements)
    assign_element(result.x[index], sums[index / 2 / row_tiles][index / 2 % row_tiles][index % 2]);
}

template <class First, class Second>
__device__ __forceinline__ const First& select_operand(std::true_type, const First& first, const Second&) { return first; }
template <class First, class Second>
__device__ __forceinline__ const Second& select_operand(std::false_type, const First&, const Second& second) { return second; }

}  // namespace matrix
}  // namespace hipify

namespace nvcuda {
namespace wmma {

template <class Use, int Rows, int Columns, int Inner, class Element, class Layout = void>
struct alignas(8) fragment {
  using hipify_layout = hipify::matrix::fragment_layout<Use, Rows, Columns, Inner, Element>;
  using element_type = Element;
  using storage_element_type = typename hipify::matrix::element_traits<Element>::Stored;
  static constexpr int num_elements = hipify_layout::element_count, num_storage_elements = num_elements;
  storage_element_type x[num_elements];
};

#define HIPIFY_SHAPE int Rows, int Columns, int Inner
#define HIPIFY_FRAGMENT(Use, ...) fragment<Use, Rows, Columns, Inner, __VA_ARGS__>

template <class Use, HIPIFY_SHAPE, class Element, class Layout, class Value>
__device__ __forceinline__ void fill_fragment(HIPIFY_FRAGMENT(Use, Element, Layout)& target, const Value& value) {
  for (auto& element : target.x) hipify::matrix::assign_element(element, value);
}

template <class Use, HIPIFY_SHAPE, class Element, class Layout>
__device__ __forceinline__ void load_matrix_sync(HIPIFY_FRAGMENT(Use, Element, Layout)& target,
                                                 const typename hipify::matrix::element_traits<Element>::Stored* source,
                                                 unsigned stride) {
  using layout = hipify::matrix::fragment_layout<Use, Rows, Columns, Inner, Element>;
  using Word = typename layout::Word;
  HIPIFY_UNROLLED_FOR(tile, layout::tile_count) HIPIFY_UNROLLED_FOR(word, layout::depth) {
    const unsigned line = tile * 8 + hipify::lane_id() / 4, first = (word * 4 + hipify::lane_id() % 4) * layout::word_elements;
    auto* const elements = target.x + layout::get_element_index(tile, word);
    if (layout::is_matrix_a == std::is_same<Layout, row_major>::value) {
      __builtin_memcpy(static_cast<void*>(elements), __builtin_assume_aligned(source + (line * stride + first), sizeof(Word)), sizeof(Word));
    } else {
      HIPIFY_UNROLLED_FOR(index, layout::word_elements) elements[index] = source[(first + index) * stride + line];
    }
  }
  HIPIFY_UNROLLED_FOR(index, layout::element_count - layout::distinct_count)
    target.x[layout::distinct_count + index] = target.x[index];
}

template <HIPIFY_SHAPE, class Element>
__device__ __forceinline__ void load_matrix_sync(HIPIFY_FRAGMENT(accumulator, Element)& target,
                                                 const typename hipify::matrix::element_traits<Element>::Stored* source,
                                                 unsigned stride, layout_t order) {
  using layout = hipify::matrix::fragment_layout<accumulator, Rows, Columns, Inner, Element>;
  HIPIFY_UNROLLED_FOR(index, layout::element_count) target.x[index] = source[layout::get_memory_offset(index, stride, order)];
}

template <HIPIFY_SHAPE, class Element>
__device__ __forceinline__ void store_matrix_sync(typename hipify::matrix::element_traits<Element>::Stored* target,
                                                  const HIPIFY_FRAGMENT(accumulator, Element)& source, unsigned stride,
                                                  layout_t order) {
  using layout = hipify::matrix::fragment_layout<accumulator, Rows, Columns, Inner, Element>;
  // The calls synchronize the warp, so programs access the matrix from other lanes without a barrier.
  hipify::syncwarp();
  HIPIFY_UNROLLED_FOR(index, layout::element_count) target[layout::get_memory_offset(index, stride, order)] = source.x[index];
  hipify::syncwarp();
}

template <HIPIFY_SHAPE, class Sum, class Element, class LeftLayout, class RightLayout, class Addend>
__device__ __forceinline__ void mma_sync(HIPIFY_FRAGMENT(accumulator, Sum)& result, const HIPIFY_FRAGMENT(matrix_a, Element, LeftLayout)& left,
                                         const HIPIFY_FRAGMENT(matrix_b, Element, RightLayout)& right,
                                         const HIPIFY_FRAGMENT(accumulator, Addend)& addend, bool saturate = false) {
  using namespace hipify::matrix;
  const std::integral_constant<bool, Rows >= Columns> is_left_primary{};
  multiply_fragments<typename element_traits<Element>::Format>(result, select_operand(is_left_primary, left, right),
                                                               select_operand(is_left_primary, right, left), addend, saturate);
}

#undef HIPIFY_FRAGMENT
#undef HIPIFY_SHAPE

// Rounds to nearest, with ties away from zero.
__device__ __forceinline__ float __float_to_tf32(float value) {
  return __uint_as_float((__float_as_uint(value) + (value == value ? 0x1000 : 0)) & 0xffffe000);
}

}  // namespace wmma
}  // namespace nvcuda

#endif
#endif
