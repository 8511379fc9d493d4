// <cuda/std/bit>, which libcu++ has before C++20, and <cuda/bit>.
#ifndef HIPIFY_LIBCU_BIT_H
#define HIPIFY_LIBCU_BIT_H

#include "libcu_std.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/bit>
#else
#if __cplusplus >= 202002L
#include <bit>
#endif

namespace cuda {
namespace std {

#if __cplusplus < 202002L
enum class endian { little, big, native = little };

template <class Target, class Source> __host__ __device__ constexpr Target bit_cast(const Source& source) noexcept {
  return __builtin_bit_cast(Target, source);
}

template <class Value> constexpr int popcount(Value value) noexcept { return __builtin_popcountll(value); }
template <class Value> constexpr int bit_width(Value value) noexcept { return value ? 64 - __builtin_clzll(value) : 0; }
template <class Value> constexpr int countl_zero(Value value) noexcept { return int(8 * sizeof(Value)) - bit_width(value); }
template <class Value> constexpr int countl_one(Value value) noexcept { return countl_zero(Value(~value)); }
template <class Value> constexpr int countr_zero(Value value) noexcept {
  return value ? __builtin_ctzll(value) : int(8 * sizeof(Value));
}
template <class Value> constexpr int countr_one(Value value) noexcept { return countr_zero(Value(~value)); }
template <class Value> constexpr bool has_single_bit(Value value) noexcept { return popcount(value) == 1; }
template <class Value> constexpr Value bit_floor(Value value) noexcept {
  return value ? Value(Value(1) << (bit_width(value) - 1)) : 0;
}
template <class Value> constexpr Value bit_ceil(Value value) noexcept {
  return value <= 1 ? 1 : Value(bit_floor(Value(value - 1)) << 1);
}
template <class Value> constexpr Value rotl(Value value, int count) noexcept {
  return Value(value << unsigned(count) % (8 * sizeof(Value)) | value >> (0 - unsigned(count)) % (8 * sizeof(Value)));
}
template <class Value> constexpr Value rotr(Value value, int count) noexcept { return rotl(value, int(0 - unsigned(count))); }
#endif

#ifndef __cpp_lib_byteswap
template <class Value> constexpr Value byteswap(Value value) noexcept {
  return Value(__builtin_bswap64(static_cast<unsigned long long>(value)) >> (64 - 8 * sizeof(Value)));
}
#endif

}  // namespace std

template <class Value = unsigned> constexpr Value bitmask(int start, int width) noexcept {
  return width == 0 ? 0 : Value(~0ull >> (64 - width) << start);
}

template <class Value> constexpr Value bitfield_extract(Value value, int start, int width) noexcept {
  return width == 0 ? 0 : Value((value & bitmask<Value>(start, width)) >> start);
}

template <class Value> constexpr Value bitfield_insert(Value target, Value source, int start, int width) noexcept {
  const Value mask = bitmask<Value>(start, width);
  return width == 0 ? target : Value((target & ~mask) | (source << start & mask));
}

template <class Value> constexpr Value bit_reverse(Value value) noexcept {
  Value reversed = 0;
  for (unsigned index = 0; index < 8 * sizeof(Value); ++index) reversed = Value(reversed << 1 | (value >> index & 1));
  return reversed;
}

}  // namespace cuda
#endif

#endif
