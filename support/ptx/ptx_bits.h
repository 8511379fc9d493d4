// PTX's logic, shifts, bit fields and byte permutations.
#ifndef HIPIFY_PTX_BITS_H
#define HIPIFY_PTX_BITS_H

#include "ptx.h"

#ifdef __cplusplus
namespace hipify {
namespace ptx {

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> bit_and(reg<Value> lhs, reg<Value> rhs) {
  return lhs.value & rhs.value;
}
template <class Value>
HIPIFY_HOST_DEVICE reg<Value> bit_or(reg<Value> lhs, reg<Value> rhs) {
  return lhs.value | rhs.value;
}
template <class Value>
HIPIFY_HOST_DEVICE reg<Value> bit_xor(reg<Value> lhs, reg<Value> rhs) {
  return lhs.value ^ rhs.value;
}
template <class Value>
HIPIFY_HOST_DEVICE reg<Value> bit_not(reg<Value> bits) {
  return ~bits.value;
}
template <class Value>
HIPIFY_HOST_DEVICE reg<Value> cnot(reg<Value> bits) {
  return bits.value == 0;
}

// Bit 4 * first + 2 * second + third of the table is the result. It is built as an exclusive-or of
// products, which the compiler reduces well for a constant table.
HIPIFY_HOST_DEVICE word lop3(word first, word second, word third, unsigned table) {
  table ^= (table & 0x55) << 1;
  table ^= (table & 0x33) << 2;
  table ^= (table & 0x0f) << 4;
  const auto with_third = [&](unsigned terms) { return (terms & 1 ? ~0u : 0) ^ (terms & 2 ? third.value : 0); };
  const auto with_second = [&](unsigned terms) { return with_third(terms) ^ (second.value & with_third(terms >> 2)); };
  return with_second(table) ^ (first.value & with_second(table >> 4));
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> shl(reg<Value> bits, word places) {
  return places.value < 8 * sizeof(Value)
             ? Value(static_cast<detail::unsigned_of<sizeof(Value)>>(bits.value) << places.value)
             : Value(0);
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> shr(reg<Value> bits, word places) {
  return places.value < 8 * sizeof(Value) ? bits.value >> places.value : bits.value >> (8 * sizeof(Value) - 1) >> 1;
}

// A count of bits, clamped to 32 or wrapped.
HIPIFY_HOST_DEVICE unsigned limited(word places, modifiers how = {}) {
  return how.has(clamp) ? detail::lesser(places.value, 32u) : places.value & 31;
}

HIPIFY_HOST_DEVICE word shf_l(word low, word high, word places, modifiers how = {}) {
  return pack<unsigned long long>(low, high).value << limited(places, how) >> 32;
}

HIPIFY_HOST_DEVICE word shf_r(word low, word high, word places, modifiers how = {}) {
  return pack<unsigned long long>(low, high).value >> limited(places, how);
}

template <class Value>
HIPIFY_HOST_DEVICE word popc(reg<Value> bits) {
  return detail::count_ones(bits.value);
}
template <class Value>
HIPIFY_HOST_DEVICE word clz(reg<Value> bits) {
  return 8 * sizeof(Value) - detail::bit_length(bits.value);
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> brev(reg<Value> bits) {
#if defined(__CUDA_ARCH__)
  return sizeof(Value) == 4 ? __brev(bits) : __brevll(bits);
#elif defined(__clang__)
  return sizeof(Value) == 4 ? __builtin_bitreverse32(bits) : __builtin_bitreverse64(bits);
#else
  Value reversed = 0;
  for (unsigned place = 0; place < 8 * sizeof(Value); ++place) reversed = reversed << 1 | (bits.value >> place & 1);
  return reversed;
#endif
}

// The position of the highest bit that is not a sign bit, or the shift that brings it to the top.
template <class Value>
HIPIFY_HOST_DEVICE word bfind(reg<Value> source, modifiers how = {}) {
  const unsigned long long bits = source;
  const int length = detail::bit_length(std::is_signed<Value>::value && bits >> 63 ? ~bits : bits);
  return length != 0 && how.has(shiftamt) ? int(8 * sizeof(Value)) - length : length - 1;
}

template <class Value>
HIPIFY_HOST_DEVICE Value low_ones(unsigned count) {
  return Value(~shl<Value>(Value(-1), count).value);
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> bfe(reg<Value> bits, word start, word length) {
  constexpr unsigned width = 8 * sizeof(Value);
  const unsigned kept = detail::lesser(length.value & 0xff, width);
  if (kept == 0) return 0;
  const Value field = shr<Value>(bits, start.value & 0xff);
  return std::is_signed<Value>::value ? shr<Value>(shl<Value>(field, width - kept), width - kept).value
                                      : field & low_ones<Value>(kept);
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> bfi(reg<Value> field, reg<Value> bits, word start, word length) {
  const Value mask = shl<Value>(low_ones<Value>(length.value & 0xff), start.value & 0xff);
  return (bits.value & ~mask) | (shl<Value>(field, start.value & 0xff).value & mask);
}

HIPIFY_HOST_DEVICE word bmsk(word start, word length, modifiers how = {}) {
  return shl<unsigned>(low_ones<unsigned>(limited(length, how)), limited(start, how));
}

// Each digit of the selector picks one of the eight bytes; its top bit asks for that byte's sign instead.
HIPIFY_HOST_DEVICE word prmt(word low, word high, word selector) {
  const unsigned long long bytes = pack<unsigned long long>(low, high);
  unsigned result = 0;
  for (unsigned index = 0; index < 4; ++index) {
    const unsigned digit = selector.value >> 4 * index, picked = unsigned(bytes >> 8 * (digit & 7)) & 0xff;
    result |= (digit & 8 ? (picked >> 7) * 0xff : picked) << 8 * index;
  }
  return result;
}

// A named mode of prmt is four selectors, of which the operand's low two bits pick one.
enum class permutation : unsigned long long {
  f4e = 0x6543543243213210,
  b4e = 0x0123701267015670,
  rc8 = 0x3333222211110000,
  ecl = 0x3333322232113210,
  ecr = 0x3210221011100000,
  rc16 = 0x3232101032321010,
};

HIPIFY_HOST_DEVICE word prmt(word low, word high, word selector, permutation mode) {
  return prmt(low, high, static_cast<unsigned long long>(mode) >> 16 * (selector.value & 3));
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
