// CUDA's SIMD-in-word intrinsics: two 16-bit or four 8-bit lanes in a 32-bit word.
#ifndef HIPIFY_SIMD_H
#define HIPIFY_SIMD_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

// Packs the low bits of what the operation gives for each lane.
template <class Lane, class Operation>
HIPIFY_HOST_DEVICE unsigned each_lane(unsigned first, unsigned second, unsigned third, Operation operation) {
  unsigned packed = 0;
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Lane)) {
    const int result = operation(Lane(first >> shift), Lane(second >> shift), Lane(third >> shift));
    packed |= unsigned(static_cast<typename std::make_unsigned<Lane>::type>(result)) << shift;
  }
  return packed;
}

template <class Lane>
constexpr unsigned sign_bits() {
  return sizeof(Lane) == 1 ? 0x80808080u : 0x80008000u;
}

// These compute the sign bits separately, so that no carry crosses into the next lane.
template <class Lane>
HIPIFY_HOST_DEVICE unsigned add_lanes(unsigned left, unsigned right) {
  constexpr unsigned signs = sign_bits<Lane>();
  return ((left & ~signs) + (right & ~signs)) ^ ((left ^ right) & signs);
}
template <class Lane>
HIPIFY_HOST_DEVICE unsigned subtract_lanes(unsigned left, unsigned right) {
  constexpr unsigned signs = sign_bits<Lane>();
  return ((left | signs) - (right & ~signs)) ^ ((left ^ ~right) & signs);
}

HIPIFY_HOST_DEVICE int distance(int lhs, int rhs) { return lhs < rhs ? rhs - lhs : lhs - rhs; }

template <class Lane>
HIPIFY_HOST_DEVICE unsigned sum_of_distances(unsigned left, unsigned right) {
#ifdef HIPIFY_AMD_DEVICE
  // Flipping the sign bits maps signed lanes to unsigned ones with the same distances.
  const unsigned flip = std::is_signed<Lane>::value ? sign_bits<Lane>() : 0;
  return sizeof(Lane) == 1 ? __builtin_amdgcn_sad_u8(left ^ flip, right ^ flip, 0)
                           : __builtin_amdgcn_sad_u16(left ^ flip, right ^ flip, 0);
#else
  unsigned sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Lane))
    sum += distance(Lane(left >> shift), Lane(right >> shift));
  return sum;
#endif
}

}  // namespace detail

namespace cuda_names {

#define HIPIFY_UNARY(name, Type, result)                                                   \
  HIPIFY_FALLBACK unsigned(name)(unsigned word) {                                          \
    using Lane = Type;                                                                     \
    return detail::each_lane<Lane>(word, 0, 0, [](int lane, int, int) { return result; }); \
  }
#define HIPIFY_BINARY(name, Type, result)                                                         \
  HIPIFY_FALLBACK unsigned(name)(unsigned left, unsigned right) {                                 \
    using Lane = Type;                                                                            \
    return detail::each_lane<Lane>(left, right, 0, [](int lhs, int rhs, int) { return result; }); \
  }
// `vector_result` is the same operation on all lanes at once. Only 16-bit lanes have packed instructions.
#ifdef HIPIFY_AMD_DEVICE
#define HIPIFY_PACKED(halves, bytes, sign, result, vector_result)                                     \
  HIPIFY_FALLBACK unsigned(halves)(unsigned left, unsigned right) {                                   \
    using Vector = detail::packed<sign short>;                                                        \
    const Vector lhs = detail::same_bits<Vector>(left), rhs = detail::same_bits<Vector>(right);       \
    return detail::same_bits<unsigned>(vector_result);                                                \
  }                                                                                                   \
  HIPIFY_BINARY(bytes, sign char, result)
#else
#define HIPIFY_PACKED(halves, bytes, sign, result, vector_result) HIPIFY_BOTH(HIPIFY_BINARY, halves, bytes, sign, result)
#endif
#define HIPIFY_BOTH(form, halves, bytes, sign, result) \
  form(halves, sign short, result)                     \
  form(bytes, sign char, result)

HIPIFY_BOTH(HIPIFY_UNARY, __vabs2, __vabs4, signed, detail::distance(lane, 0))
HIPIFY_BOTH(HIPIFY_UNARY, __vabsss2, __vabsss4, signed, detail::clamp_to<Lane>(detail::distance(lane, 0)))
HIPIFY_BOTH(HIPIFY_UNARY, __vneg2, __vneg4, signed, -lane)
HIPIFY_BOTH(HIPIFY_UNARY, __vnegss2, __vnegss4, signed, detail::clamp_to<Lane>(-lane))

HIPIFY_PACKED(__vaddss2, __vaddss4, signed, detail::clamp_to<Lane>(lhs + rhs), __builtin_elementwise_add_sat(lhs, rhs))
HIPIFY_PACKED(__vaddus2, __vaddus4, unsigned, detail::clamp_to<Lane>(lhs + rhs), __builtin_elementwise_add_sat(lhs, rhs))
HIPIFY_PACKED(__vsubss2, __vsubss4, signed, detail::clamp_to<Lane>(lhs - rhs), __builtin_elementwise_sub_sat(lhs, rhs))
HIPIFY_PACKED(__vsubus2, __vsubus4, unsigned, detail::clamp_to<Lane>(lhs - rhs), __builtin_elementwise_sub_sat(lhs, rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vabsdiffs2, __vabsdiffs4, signed, detail::distance(lhs, rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vabsdiffu2, __vabsdiffu4, unsigned, detail::distance(lhs, rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vavgs2, __vavgs4, signed, (lhs + rhs + (lhs + rhs >= 0)) >> 1)
HIPIFY_BOTH(HIPIFY_BINARY, __vavgu2, __vavgu4, unsigned, (lhs + rhs + 1) >> 1)
HIPIFY_BOTH(HIPIFY_BINARY, __vhaddu2, __vhaddu4, unsigned, (lhs + rhs) >> 1)
HIPIFY_PACKED(__vmaxs2, __vmaxs4, signed, detail::greater(lhs, rhs), __builtin_elementwise_max(lhs, rhs))
HIPIFY_PACKED(__vmaxu2, __vmaxu4, unsigned, detail::greater(lhs, rhs), __builtin_elementwise_max(lhs, rhs))
HIPIFY_PACKED(__vmins2, __vmins4, signed, detail::lesser(lhs, rhs), __builtin_elementwise_min(lhs, rhs))
HIPIFY_PACKED(__vminu2, __vminu4, unsigned, detail::lesser(lhs, rhs), __builtin_elementwise_min(lhs, rhs))

// Where the comparison holds, __vcmp sets the lane to all ones and __vset sets it to 1.
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpeq2, __vcmpeq4, unsigned, -int(lhs == rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpne2, __vcmpne4, unsigned, -int(lhs != rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpges2, __vcmpges4, signed, -int(lhs >= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpgeu2, __vcmpgeu4, unsigned, -int(lhs >= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpgts2, __vcmpgts4, signed, -int(lhs > rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpgtu2, __vcmpgtu4, unsigned, -int(lhs > rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmples2, __vcmples4, signed, -int(lhs <= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpleu2, __vcmpleu4, unsigned, -int(lhs <= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmplts2, __vcmplts4, signed, -int(lhs < rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vcmpltu2, __vcmpltu4, unsigned, -int(lhs < rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vseteq2, __vseteq4, unsigned, int(lhs == rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetne2, __vsetne4, unsigned, int(lhs != rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetges2, __vsetges4, signed, int(lhs >= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetgeu2, __vsetgeu4, unsigned, int(lhs >= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetgts2, __vsetgts4, signed, int(lhs > rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetgtu2, __vsetgtu4, unsigned, int(lhs > rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetles2, __vsetles4, signed, int(lhs <= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetleu2, __vsetleu4, unsigned, int(lhs <= rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetlts2, __vsetlts4, signed, int(lhs < rhs))
HIPIFY_BOTH(HIPIFY_BINARY, __vsetltu2, __vsetltu4, unsigned, int(lhs < rhs))

#undef HIPIFY_BOTH
#undef HIPIFY_PACKED
#undef HIPIFY_BINARY
#undef HIPIFY_UNARY

HIPIFY_FALLBACK unsigned(__vadd2)(unsigned left, unsigned right) { return detail::add_lanes<short>(left, right); }
HIPIFY_FALLBACK unsigned(__vadd4)(unsigned left, unsigned right) { return detail::add_lanes<char>(left, right); }
HIPIFY_FALLBACK unsigned(__vsub2)(unsigned left, unsigned right) { return detail::subtract_lanes<short>(left, right); }
HIPIFY_FALLBACK unsigned(__vsub4)(unsigned left, unsigned right) { return detail::subtract_lanes<char>(left, right); }

HIPIFY_FALLBACK unsigned(__vsads2)(unsigned left, unsigned right) {
  return detail::sum_of_distances<short>(left, right);
}
HIPIFY_FALLBACK unsigned(__vsads4)(unsigned left, unsigned right) {
  return detail::sum_of_distances<signed char>(left, right);
}
HIPIFY_FALLBACK unsigned(__vsadu2)(unsigned left, unsigned right) {
  return detail::sum_of_distances<unsigned short>(left, right);
}
HIPIFY_FALLBACK unsigned(__vsadu4)(unsigned left, unsigned right) {
  return detail::sum_of_distances<unsigned char>(left, right);
}

}  // namespace cuda_names
}  // namespace hipify
#endif
#endif
