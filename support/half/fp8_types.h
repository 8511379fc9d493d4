// CUDA's 8-bit float classes. HIP's are missing in device code on gfx942, turn some values that round to zero into
// small numbers, and read E5M2's infinity as 57344.
#ifndef HIPIFY_FP8_TYPES_H
#define HIPIFY_FP8_TYPES_H

#include "fp8_convert.h"
#include "saturate.h"

#if defined(__cplusplus) && defined(__HIP_PLATFORM_NVIDIA__)
#include <cuda_fp8.h>

using hipify_fp8_e4m3 = __nv_fp8_e4m3;
using hipify_fp8_e5m2 = __nv_fp8_e5m2;
using hipify_fp8x2_e4m3 = __nv_fp8x2_e4m3;
using hipify_fp8x2_e5m2 = __nv_fp8x2_e5m2;
using hipify_fp8x4_e4m3 = __nv_fp8x4_e4m3;
using hipify_fp8x4_e5m2 = __nv_fp8x4_e5m2;

#elif defined(__cplusplus)

namespace hipify {
namespace detail {

// Every constructor saturates to the largest finite value.
template <bool IsE5m2> struct Fp8 {
  unsigned char __x;

  Fp8() = default;
  explicit HIPIFY_HOST_DEVICE Fp8(float value) : __x(to_fp8(value, true, IsE5m2)) {}
  explicit HIPIFY_HOST_DEVICE Fp8(double value) : __x(to_fp8(value, true, IsE5m2)) {}
  explicit HIPIFY_HOST_DEVICE Fp8(__half value) : Fp8(widen(value)) {}
  explicit HIPIFY_HOST_DEVICE Fp8(bfloat value) : Fp8(widen(value)) {}
  template <class Integer, std::enable_if_t<std::is_integral<Integer>::value, int> = 0>
  explicit HIPIFY_HOST_DEVICE Fp8(Integer value) : Fp8(static_cast<float>(value)) {}

  explicit HIPIFY_HOST_DEVICE operator __half() const { return from_fp8(__x, IsE5m2); }
  explicit HIPIFY_HOST_DEVICE operator float() const { return widen(from_fp8(__x, IsE5m2)); }
  explicit HIPIFY_HOST_DEVICE operator double() const { return static_cast<float>(*this); }
  explicit HIPIFY_HOST_DEVICE operator bfloat() const { return narrow<bfloat>(static_cast<float>(*this)); }
  explicit HIPIFY_HOST_DEVICE operator bool() const { return (__x & 0x7f) != 0; }
  template <class Integer, std::enable_if_t<std::is_integral<Integer>::value, int> = 0>
  explicit HIPIFY_HOST_DEVICE operator Integer() const {
    return to_integer<Integer>(static_cast<float>(*this), rounding::zero);
  }
};

// Returns the `Count` elements of type `Real` at `elements` as bytes, the first one lowest.
template <class Real, int Count> HIPIFY_HOST_DEVICE unsigned pack_fp8(const void* elements, bool is_e5m2) {
  Real values[Count];
  __builtin_memcpy(static_cast<void*>(values), elements, sizeof values);
  unsigned packed = 0;
  for (int index = 0; index < Count; ++index) packed |= unsigned(to_fp8(values[index], true, is_e5m2)) << 8 * index;
  return packed;
}

HIPIFY_HOST_DEVICE float unpack_fp8(unsigned packed, int index, bool is_e5m2) {
  return widen(from_fp8(static_cast<unsigned char>(packed >> 8 * index), is_e5m2));
}

template <bool IsE5m2> struct Fp8x2 {
  unsigned short __x;

  Fp8x2() = default;
  explicit HIPIFY_HOST_DEVICE Fp8x2(float2 pair) : __x(pack_fp8<float, 2>(&pair, IsE5m2)) {}
  explicit HIPIFY_HOST_DEVICE Fp8x2(double2 pair) : __x(pack_fp8<double, 2>(&pair, IsE5m2)) {}
  explicit HIPIFY_HOST_DEVICE Fp8x2(__half2 pair) : __x(pack_fp8<__half, 2>(&pair, IsE5m2)) {}
  explicit HIPIFY_HOST_DEVICE Fp8x2(bfloat_pair pair) : __x(pack_fp8<bfloat, 2>(&pair, IsE5m2)) {}

  explicit HIPIFY_HOST_DEVICE operator __half2() const { return same_bits<__half2>(cvt_fp8x2_to_halfraw2(__x, IsE5m2)); }
  explicit HIPIFY_HOST_DEVICE operator float2() const {
    return make_float2(unpack_fp8(__x, 0, IsE5m2), unpack_fp8(__x, 1, IsE5m2));
  }
};

template <bool IsE5m2> struct Fp8x4 {
  unsigned __x;

  Fp8x4() = default;
  explicit HIPIFY_HOST_DEVICE Fp8x4(float4 values) : __x(pack_fp8<float, 4>(&values, IsE5m2)) {}
  explicit HIPIFY_HOST_DEVICE Fp8x4(double4 values) : __x(pack_fp8<double, 4>(&values, IsE5m2)) {}
  explicit HIPIFY_HOST_DEVICE Fp8x4(__half2 low, __half2 high)
      : __x(pack_fp8<__half, 2>(&low, IsE5m2) | pack_fp8<__half, 2>(&high, IsE5m2) << 16) {}
  explicit HIPIFY_HOST_DEVICE Fp8x4(bfloat_pair low, bfloat_pair high)
      : __x(pack_fp8<bfloat, 2>(&low, IsE5m2) | pack_fp8<bfloat, 2>(&high, IsE5m2) << 16) {}

  explicit HIPIFY_HOST_DEVICE operator float4() const {
    return make_float4(unpack_fp8(__x, 0, IsE5m2), unpack_fp8(__x, 1, IsE5m2), unpack_fp8(__x, 2, IsE5m2),
                       unpack_fp8(__x, 3, IsE5m2));
  }
};

}  // namespace detail
}  // namespace hipify

// These are classes and not aliases, since programs declare them as `struct`.
#define HIPIFY_FP8_CLASS(name, Base, is_e5m2)   \
  struct name : hipify::detail::Base<is_e5m2> { \
    using hipify::detail::Base<is_e5m2>::Base;  \
  };
HIPIFY_FP8_CLASS(hipify_fp8_e4m3, Fp8, false)
HIPIFY_FP8_CLASS(hipify_fp8_e5m2, Fp8, true)
HIPIFY_FP8_CLASS(hipify_fp8x2_e4m3, Fp8x2, false)
HIPIFY_FP8_CLASS(hipify_fp8x2_e5m2, Fp8x2, true)
HIPIFY_FP8_CLASS(hipify_fp8x4_e4m3, Fp8x4, false)
HIPIFY_FP8_CLASS(hipify_fp8x4_e5m2, Fp8x4, true)
#undef HIPIFY_FP8_CLASS

#endif

#endif
