// PTX's integer arithmetic, carry chains and video instructions.
#ifndef HIPIFY_PTX_INTEGER_H
#define HIPIFY_PTX_INTEGER_H

#include "dot_product.h"
#include "ptx.h"
#include "simd.h"

#ifdef __cplusplus
namespace hipify {
namespace ptx {

// `lhs` and `rhs` are the operands extended to 64 bits without a sign, so that overflow wraps.
#define HIPIFY_BINARY(name, Result, result)                             \
  template <class Value>                                                \
  HIPIFY_HOST_DEVICE reg<Result> name(reg<Value> left, reg<Value> right) { \
    const unsigned long long lhs = left, rhs = right;                   \
    return result;                                                      \
  }

HIPIFY_BINARY(add, Value, lhs + rhs)
HIPIFY_BINARY(sub, Value, lhs - rhs)
HIPIFY_BINARY(add_sat, Value, detail::clamp_to<Value>(static_cast<long long>(lhs + rhs)))
HIPIFY_BINARY(sub_sat, Value, detail::clamp_to<Value>(static_cast<long long>(lhs - rhs)))
HIPIFY_BINARY(mul_lo, Value, (lhs * rhs))
HIPIFY_BINARY(mul_wide, unsigned long long, (lhs * rhs))
HIPIFY_BINARY(minimum, Value, left.value < right.value ? lhs : rhs)
HIPIFY_BINARY(maximum, Value, left.value < right.value ? rhs : lhs)
HIPIFY_BINARY(distance, Value, left.value < right.value ? rhs - lhs : lhs - rhs)

#undef HIPIFY_BINARY

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> mul_hi(reg<Value> lhs, reg<Value> rhs) {
  __extension__ typedef unsigned __int128 widest;
  using Wide = typename std::conditional<sizeof(Value) == 8, widest, unsigned long long>::type;
  return Value(Wide(lhs.value) * Wide(rhs.value) >> 8 * sizeof(Value));
}

// Bits `lowest` and up of the product of the operands' low 24 bits.
template <class Value>
HIPIFY_HOST_DEVICE reg<Value> mul24(word lhs, word rhs, int lowest) {
  return mul_wide<Value>(Value(lhs.value << 8) >> 8, Value(rhs.value << 8) >> 8).value >> lowest;
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> div(reg<Value> lhs, reg<Value> rhs) {
  if (rhs.value == 0) return Value(-1);  // PTX leaves this to the machine
  return std::is_signed<Value>::value && rhs.value == Value(-1) ? sub<Value>(0, lhs)
                                                                : reg<Value>(lhs.value / rhs.value);
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> rem(reg<Value> lhs, reg<Value> rhs) {
  if (rhs.value == 0) return Value(-1);
  return sub<Value>(lhs, mul_lo<Value>(div<Value>(lhs, rhs), rhs));
}

// Returns the calling thread's carry flag, which persists across statements and functions. When a carry chain is
// inlined into one function, the optimizer forwards each store to its load and removes the array. That needs internal
// linkage, which relocatable device code cannot have, since it merges the inline callers of different files.
#ifndef __CLANG_RDC__
__attribute__((unused)) static
#endif
HIPIFY_HOST_DEVICE bool& get_carry_flag() {
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
  __shared__ bool flags[1024];
  return flags[get_thread_rank()];
#else
  static thread_local bool flag;
  return flag;
#endif
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> addc(reg<Value> lhs, reg<Value> rhs, bool carry) {
  return add<Value>(add<Value>(lhs, rhs), carry);
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> addc(reg<Value> lhs, reg<Value> rhs, bool carry, bool& carry_out) {
  const detail::unsigned_of<sizeof(Value)> before = lhs, sum = addc<Value>(lhs, rhs, carry);
  carry_out = carry ? sum <= before : sum < before;
  return sum;
}

// Subtraction adds the complement, as the hardware does: a set flag means that nothing was borrowed.
template <class Value, class... Flag>
HIPIFY_HOST_DEVICE reg<Value> subc(reg<Value> lhs, reg<Value> rhs, bool carry, Flag&... carry_out) {
  return addc<Value>(lhs, ~rhs.value, carry, carry_out...);
}

template <class To, class From>
HIPIFY_HOST_DEVICE reg<To> convert_integer(reg<From> source, modifiers how = {}) {
  using range = detail::range_of<To>;
  const unsigned long long bits = source;
  if (!how.has(sat)) return bits;
  if (std::is_signed<From>::value && bits >> 63) return detail::greater<long long>(bits, range::lowest);
  return detail::lesser<unsigned long long>(bits, range::highest);
}

// dp4a when Lane has 8 bits, dp2a when it has 16. The bytes of `right` have the signedness of Packed.
template <class Lane, class Packed>
HIPIFY_HOST_DEVICE word dot(word left, reg<Packed> right, int skipped_bits, word sum) {
  using Byte = typename std::conditional<std::is_signed<Packed>::value, signed char, unsigned char>::type;
  return detail::dot<Lane, Byte>(left, unsigned(right.value) >> skipped_bits, sum);
}

template <class Lane>
HIPIFY_HOST_DEVICE word vabsdiff_add(word left, word right, word sum) {
  return detail::sum_of_distances<Lane>(left, right) + sum.value;
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
