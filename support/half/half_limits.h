// cuda::std::numeric_limits for half and bfloat16, for which the host's standard library returns zeros.
#ifndef HIPIFY_HALF_LIMITS_H
#define HIPIFY_HALF_LIMITS_H

#include "half_types.h"
#include "libcu_std.h"

#if defined(__cplusplus) && !defined(__HIP_PLATFORM_NVIDIA__)
namespace hipify {
namespace detail {

template <class Real, int Digits10, int MaxDigits10, int MinExponent10, int MaxExponent10> class HalfLimits {
  using format = format_of<Real>;
  using Raw = std::conditional_t<std::is_same<Real, __half>::value, __half_raw, bfloat_raw>;
  static constexpr unsigned unit_exponent = 1u << format::fraction_bits;

  static constexpr HIPIFY_HOST_DEVICE Real from_bits(unsigned bits) { return Real(make_raw(bits, std::is_enum<Raw>())); }
  static constexpr HIPIFY_HOST_DEVICE Raw make_raw(unsigned bits, std::true_type) { return Raw(bits); }
  static constexpr HIPIFY_HOST_DEVICE Raw make_raw(unsigned bits, std::false_type) {
    return __extension__ Raw{.x = static_cast<unsigned short>(bits)};
  }

 public:
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false;
  static constexpr bool has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true;
  static constexpr bool is_iec559 = true, is_bounded = true, is_modulo = false, traps = false, tinyness_before = false;
  static constexpr std::float_round_style round_style = std::round_to_nearest;
  static constexpr int radix = 2, digits = format::fraction_bits + 1, digits10 = Digits10, max_digits10 = MaxDigits10;
  static constexpr int min_exponent = 2 - format::bias, max_exponent = format::bias + 1;
  static constexpr int min_exponent10 = MinExponent10, max_exponent10 = MaxExponent10;

  static constexpr HIPIFY_HOST_DEVICE Real(min)() { return from_bits(unit_exponent); }
  static constexpr HIPIFY_HOST_DEVICE Real(max)() { return from_bits(format::overflow - 1); }
  static constexpr HIPIFY_HOST_DEVICE Real lowest() { return from_bits(format::sign | (format::overflow - 1)); }
  static constexpr HIPIFY_HOST_DEVICE Real epsilon() {
    return from_bits((format::bias - format::fraction_bits) * unit_exponent);
  }
  static constexpr HIPIFY_HOST_DEVICE Real round_error() { return from_bits((format::bias - 1) * unit_exponent); }
  static constexpr HIPIFY_HOST_DEVICE Real infinity() { return from_bits(format::overflow); }
  static constexpr HIPIFY_HOST_DEVICE Real quiet_NaN() { return from_bits(format::overflow | unit_exponent / 2); }
  static constexpr HIPIFY_HOST_DEVICE Real signaling_NaN() { return from_bits(format::overflow | unit_exponent / 4); }
  static constexpr HIPIFY_HOST_DEVICE Real denorm_min() { return from_bits(1); }
};

}  // namespace detail
}  // namespace hipify

// This hides std::numeric_limits in cuda::std only, so a program may specialize that one itself.
namespace cuda {
namespace std {
template <class Value> class numeric_limits : public ::std::numeric_limits<Value> {};
template <class Value> class numeric_limits<const Value> : public numeric_limits<Value> {};
template <> class numeric_limits<__half> : public hipify::detail::HalfLimits<__half, 3, 5, -4, 4> {};
template <>
class numeric_limits<hipify::detail::bfloat> : public hipify::detail::HalfLimits<hipify::detail::bfloat, 2, 4, -37, 38> {};
}  // namespace std
}  // namespace cuda
#endif

#endif
