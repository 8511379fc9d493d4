// The element formats of matrix operands, and the register arrays that contain them.
#ifndef HIPIFY_MATRIX_FORMATS_H
#define HIPIFY_MATRIX_FORMATS_H

#include "dot_product.h"

#ifdef __HIPCC__
namespace hipify {
namespace matrix {

#define HIPIFY_UNROLLED_FOR(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

template <class Value, int Count>
struct registers {
  Value values[Count];

  __device__ __forceinline__ Value& operator[](int index) { return values[index]; }
  __device__ __forceinline__ const Value& operator[](int index) const { return values[index]; }
};

// A format packs `count` elements into a 32-bit word, lowest first.
struct f16 {
  static constexpr int count = 2;
  static __device__ __forceinline__ float decode_element(unsigned word, int index) {
    const unsigned short bits = static_cast<unsigned short>(word >> 16 * index);
#ifdef __HIP_PLATFORM_NVIDIA__
    float value;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return detail::same_bits<_Float16>(bits);
#endif
  }
  static __device__ __forceinline__ unsigned encode_element(float value) {
#ifdef __HIP_PLATFORM_NVIDIA__
    unsigned short bits;
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return detail::same_bits<unsigned short>(static_cast<_Float16>(value));
#endif
  }
};

struct bf16 {
  static constexpr int count = 2;
  static __device__ __forceinline__ float decode_element(unsigned word, int index) {
    return detail::same_bits<float>(index ? word & 0xffff0000 : word << 16);
  }
};

// Tensor cores ignore the low 13 bits.
struct tf32 {
  static constexpr int count = 1;
  static __device__ __forceinline__ float decode_element(unsigned word, int) { return detail::same_bits<float>(word & 0xffffe000); }
};

using s8 = signed char;
using u8 = unsigned char;

// A narrow format converts exactly to the format `Wide`. `widen_word` returns half `part` of the elements.
struct e5m2 {
  using Wide = f16;
  static __device__ __forceinline__ unsigned widen_word(unsigned word, int part) { return word << 8 * part & 0xff00ff00; }
};

struct e4m3 {
  using Wide = f16;
  static __device__ __forceinline__ unsigned widen_word(unsigned word, int part) {
    const unsigned bytes = e5m2::widen_word(word, part), magnitudes = bytes & 0x7f007f00;
    // The exponent biases differ by 8. The highest magnitude is NaN.
    const unsigned scaled = (bytes & 0x80008000) | magnitudes >> 1, is_nan = (magnitudes + 0x01000100) >> 15 & 0x00010001;
    const unsigned low = f16::encode_element(f16::decode_element(scaled, 0) * 256);
    return low | f16::encode_element(f16::decode_element(scaled, 1) * 256) << 16 | is_nan * 0x7fff;
  }
};

struct u4 {
  using Wide = s8;
  static __device__ __forceinline__ unsigned widen_word(unsigned word, int part) { return word >> 4 * part & 0x0f0f0f0f; }
};

struct s4 {
  using Wide = s8;
  static __device__ __forceinline__ unsigned widen_word(unsigned word, int part) {
    const unsigned nibbles = u4::widen_word(word, part);
    return nibbles | (nibbles & 0x08080808) * 30;
  }
};

__device__ __forceinline__ float add_sums(float lhs, float rhs) { return lhs + rhs; }
__device__ __forceinline__ int add_sums(int lhs, int rhs) { return int(unsigned(lhs) + unsigned(rhs)); }

// Each returns `sum` plus the dot product of two words. The first two arguments give their formats.
template <class Format>
__device__ __forceinline__ float add_dot_product(Format, Format, unsigned left, unsigned right, float sum) {
  HIPIFY_UNROLLED_FOR(index, Format::count)
    sum = __builtin_fmaf(Format::decode_element(left, index), Format::decode_element(right, index), sum);
  return sum;
}

template <class Left, class Right>
__device__ __forceinline__ int add_dot_product(Left, Right, unsigned left, unsigned right, int sum) {
  return int(detail::dot<Left, Right>(left, right, unsigned(sum)));
}

__device__ __forceinline__ double add_dot_product(double, double, double left, double right, double sum) {
  return __builtin_fma(left, right, sum);
}

}  // namespace matrix
}  // namespace hipify
#endif
#endif
