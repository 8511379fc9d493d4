// Rounding to any binary floating-point format in any direction. It is all integer arithmetic, so
// neither the GPU's rounding mode nor a fast-math flag changes a result.
#ifndef HIPIFY_SOFT_FLOAT_H
#define HIPIFY_SOFT_FLOAT_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {

namespace detail {

template <class Bits, int FractionBits, Bits Overflow>
struct float_format {
  using bits = Bits;
  static constexpr int fraction_bits = FractionBits;
  static constexpr int bias = (1 << (8 * sizeof(Bits) - FractionBits - 2)) - 1;
  static constexpr Bits sign = Bits(1ull << (8 * sizeof(Bits) - 1));
  static constexpr Bits not_a_number = Bits(sign - 1);
  // The code after the largest finite number: infinity, if the format has one.
  static constexpr Bits overflow = Overflow;
};

template <class Real>
struct format_of;
template <>
struct format_of<float> : float_format<unsigned, 23, 0x7f800000u> {};
template <>
struct format_of<double> : float_format<unsigned long long, 52, 0x7ffull << 52> {};

// The number magnitude * 2^exponent. An odd magnitude may stand for lower bits that were dropped.
struct unrounded {
  bool negative;
  int exponent;
  unsigned long long magnitude;
};

// The bits without the sign, which order as the absolute values do.
template <class Real>
HIPIFY_HOST_DEVICE unsigned long long absolute_bits(Real value) {
  return same_bits<typename format_of<Real>::bits>(value) & format_of<Real>::not_a_number;
}
template <class Real>
HIPIFY_HOST_DEVICE bool is_finite(Real value) {
  return absolute_bits(value) < format_of<Real>::overflow;
}
template <class Real>
HIPIFY_HOST_DEVICE bool is_nan(Real value) {
  return absolute_bits(value) > format_of<Real>::overflow;
}
template <class Real>
HIPIFY_HOST_DEVICE bool is_negative(Real value) {
  return same_bits<typename format_of<Real>::bits>(value) >= format_of<Real>::sign;
}
template <class Real>
HIPIFY_HOST_DEVICE Real with_sign(bool negative, unsigned long long absolute) {
  return same_bits<Real>(
      static_cast<typename format_of<Real>::bits>(absolute | (negative ? +format_of<Real>::sign : 0)));
}

// The minimum or maximum, with -0 below +0. A parameter selects whether NaN propagates.
template <class Real>
HIPIFY_HOST_DEVICE Real extreme(outcome side, bool nan_wins, Real lhs, Real rhs) {
  if (is_nan(lhs) || is_nan(rhs)) return is_nan(lhs) == nan_wins ? lhs : rhs;
  const bool left_is_below =
      is_negative(lhs) != (is_negative(lhs) == is_negative(rhs) && absolute_bits(lhs) < absolute_bits(rhs));
  return left_is_below == (side == below) ? lhs : rhs;
}

template <class Real>
HIPIFY_HOST_DEVICE unrounded unpack(Real finite) {
  using format = format_of<Real>;
  const unsigned long long absolute = absolute_bits(finite);
  const int biased = greater(int(absolute >> format::fraction_bits), 1);
  return {is_negative(finite), biased - format::bias - format::fraction_bits,
          absolute - ((biased - 1ull) << format::fraction_bits)};
}

HIPIFY_HOST_DEVICE bool rounds_outward(rounding mode, bool negative) {
  return mode == (negative ? rounding::down : rounding::up);
}

template <class Real>
HIPIFY_HOST_DEVICE Real pack(unrounded number, rounding mode) {
  using format = format_of<Real>;
  if (number.magnitude == 0) return with_sign<Real>(number.negative, 0);
  const int length = bit_length(number.magnitude);
  const unsigned long long aligned = number.magnitude << (64 - length);
  const int biased = lesser(number.exponent + length - 1 + format::bias, 2 * format::bias + 2);
  const int dropped = 63 - format::fraction_bits + greater(1 - biased, 0);
  const unsigned long long kept = dropped < 64 ? aligned >> dropped : 0;
  const unsigned long long rest = dropped <= 64 ? aligned << (64 - dropped) : 1;
  const bool outward = rounds_outward(mode, number.negative), nearest = mode == rounding::nearest;
  const bool carry = nearest ? rest > (1ull << 63) - (kept & 1) : outward && rest != 0;
  const unsigned long long absolute = ((greater(biased, 1) - 1ull) << format::fraction_bits) + kept + carry;
  return with_sign<Real>(number.negative, lesser(absolute, format::overflow - (nearest || outward ? 0ull : 1ull)));
}

template <class Real, class Wider>
HIPIFY_HOST_DEVICE Real from_real(Wider value, rounding mode) {
  if (is_finite(value)) return pack<Real>(unpack(value), mode);
  if (is_nan(value)) return with_sign<Real>(false, format_of<Real>::not_a_number);
  return with_sign<Real>(is_negative(value), format_of<Real>::overflow);
}

template <class Real, class Integer>
HIPIFY_HOST_DEVICE Real from_integer(Integer value, rounding mode) {
  const unsigned long long bits = static_cast<unsigned long long>(value);
  const bool negative = std::is_signed<Integer>::value && bits >> 63;
  return pack<Real>({negative, 0, negative ? 0 - bits : bits}, mode);
}

__extension__ typedef unsigned __int128 double_word;

HIPIFY_HOST_DEVICE int bit_length(double_word bits) {
  const unsigned long long high = static_cast<unsigned long long>(bits >> 64);
  return high ? 64 + bit_length(high) : bit_length(static_cast<unsigned long long>(bits));
}

// Multiplies by 2^shift_count, and sets the lowest bit if any bit is shifted out.
template <class Wide>
HIPIFY_HOST_DEVICE Wide shift_sticky(Wide bits, int shift_count) {
  if (bits == 0 || shift_count <= -int(8 * sizeof(Wide))) return bits != 0;
  return shift_count >= 0 ? bits << shift_count : bits >> -shift_count | (bits >> -shift_count << -shift_count != bits);
}

// lhs * rhs + addend for finite numbers. The mode only determines the sign of a zero.
template <class Real>
HIPIFY_HOST_DEVICE unrounded multiply_add(Real lhs, Real rhs, Real addend, rounding mode) {
  using Wide = typename std::conditional<sizeof(Real) == 8, double_word, unsigned long long>::type;
  const unrounded left = unpack(lhs), right = unpack(rhs), term = unpack(addend);
  const bool negative = left.negative != right.negative;
  const Wide product = Wide(left.magnitude) * right.magnitude;
  const int product_exponent = left.exponent + right.exponent;
  const int product_top = product_exponent + bit_length(product), term_top = term.exponent + bit_length(term.magnitude);
  const int top = product == 0 ? term_top : term.magnitude == 0 ? product_top : greater(product_top, term_top);
  const int exponent = top + 1 - int(8 * sizeof(Wide));
  const Wide first = shift_sticky(product, product_exponent - exponent);
  const Wide second = shift_sticky(Wide(term.magnitude), term.exponent - exponent);
  const bool opposed = negative != term.negative;
  if (opposed && first == second) return {mode == rounding::down, 0, 0};
  const Wide sum = opposed ? greater(first, second) - lesser(first, second) : first + second;
  const int excess = greater(bit_length(sum) - 64, 0);
  return {first < second ? term.negative : negative, exponent + excess,
          static_cast<unsigned long long>(shift_sticky(sum, -excess))};
}

}  // namespace detail
}  // namespace hipify
#endif
#endif
