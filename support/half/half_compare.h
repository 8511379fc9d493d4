// Comparisons, minimum and maximum of half and bfloat16. HIP lacks some, and others differ for
// NaN, for the sign of zero, or in the high lane.
#ifndef HIPIFY_HALF_COMPARE_H
#define HIPIFY_HALF_COMPARE_H

#include "half_types.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

// Has `pattern` in each 16-bit lane for which the comparison holds.
template <class Pair>
HIPIFY_HOST_DEVICE unsigned where(int outcomes, Pair lhs, Pair rhs, unsigned pattern) {
  return (holds(outcomes, widen(split(lhs).low), widen(split(rhs).low)) ? pattern : 0) |
         (holds(outcomes, widen(split(lhs).high), widen(split(rhs).high)) ? pattern << 16 : 0);
}

template <class Pair>
HIPIFY_HOST_DEVICE Pair pair_extreme(outcome side, bool nan_wins, Pair lhs, Pair rhs) {
#ifdef HIPIFY_AMD_DEVICE
  // These instructions order -0 below +0, and return the operand that is not NaN.
  if (std::is_same<Pair, __half2>::value && !nan_wins) {
    const auto left = same_bits<packed<_Float16>>(lhs), right = same_bits<packed<_Float16>>(rhs);
    return same_bits<Pair>(side == below ? __builtin_elementwise_min(left, right) : __builtin_elementwise_max(left, right));
  }
#endif
  return join(extreme(side, nan_wins, split(lhs).low, split(rhs).low),
              extreme(side, nan_wins, split(lhs).high, split(rhs).high));
}

}  // namespace detail

#define HIPIFY_LANES(Real, Pair, qualifiers, name, outcomes)                                       \
  qualifiers Pair(name)(Pair lhs, Pair rhs) {                                                      \
    using namespace detail;                                                                        \
    return same_bits<Pair>(where(outcomes, lhs, rhs, same_bits<unsigned short>(narrow<Real>(1)))); \
  }
#define HIPIFY_MASK(Real, Pair, name, outcomes)        \
  HIPIFY_FALLBACK unsigned(name)(Pair lhs, Pair rhs) { \
    using namespace detail;                            \
    return where(outcomes, lhs, rhs, 0xffff);          \
  }
#define HIPIFY_BOTH_LANES(Real, Pair, name, outcomes) \
  HIPIFY_HOST_DEVICE bool name(Pair lhs, Pair rhs) {     \
    using namespace detail;                           \
    return where(outcomes, lhs, rhs, 1) == 0x10001;   \
  }
#define HIPIFY_EXTREME(Real, Pair, name, pair_name, side, nan_wins)                                           \
  HIPIFY_HOST_DEVICE Real name(Real lhs, Real rhs) { return detail::extreme(detail::side, nan_wins, lhs, rhs); } \
  HIPIFY_HOST_DEVICE Pair pair_name(Pair lhs, Pair rhs) { return detail::pair_extreme(detail::side, nan_wins, lhs, rhs); }
#define HIPIFY_CLASSIFY(Real, Pair, differs, infinite_sign, nan_lanes)                                  \
  HIPIFY_HOST_DEVICE bool differs(Real lhs, Real rhs) {                                                    \
    return detail::holds(detail::below | detail::above, detail::widen(lhs), detail::widen(rhs));        \
  }                                                                                                     \
  HIPIFY_HOST_DEVICE int infinite_sign(Real value) {                                                       \
    return detail::is_finite(value) || detail::is_nan(value) ? 0 : detail::is_negative(value) ? -1 : 1; \
  }                                                                                                     \
  HIPIFY_HOST_DEVICE Pair nan_lanes(Pair value) {                                                          \
    using namespace detail;                                                                             \
    return join(narrow<Real>(is_nan(split(value).low)), narrow<Real>(is_nan(split(value).high)));       \
  }

HIPIFY_EACH_HALF(HIPIFY_CLASSIFY, hne, hisinf, hisnan2)
HIPIFY_EACH_HALF(HIPIFY_EXTREME, hmin, hmin2, below, false)
HIPIFY_EACH_HALF(HIPIFY_EXTREME, hmax, hmax2, above, false)
HIPIFY_EACH_HALF(HIPIFY_EXTREME, hmin_nan, hmin2_nan, below, true)
HIPIFY_EACH_HALF(HIPIFY_EXTREME, hmax_nan, hmax2_nan, above, true)
HIPIFY_EACH_HALF(HIPIFY_LANES, HIPIFY_HOST_DEVICE, hne2, below | above)
HIPIFY_EACH_HALF(HIPIFY_LANES, HIPIFY_HOST_DEVICE, hgt2, above)
HIPIFY_EACH_HALF(HIPIFY_BOTH_LANES, hbne2, below | above)
HIPIFY_EACH_HALF(HIPIFY_BOTH_LANES, hbequ2, equal | unordered)
HIPIFY_EACH_HALF(HIPIFY_BOTH_LANES, hbneu2, below | above | unordered)
HIPIFY_EACH_HALF(HIPIFY_BOTH_LANES, hbleu2, below | equal | unordered)
HIPIFY_EACH_HALF(HIPIFY_BOTH_LANES, hbgeu2, above | equal | unordered)
HIPIFY_EACH_HALF(HIPIFY_BOTH_LANES, hbltu2, below | unordered)
HIPIFY_EACH_HALF(HIPIFY_BOTH_LANES, hbgtu2, above | unordered)

namespace cuda_names {

HIPIFY_LANES(detail::bfloat, detail::bfloat_pair, HIPIFY_FALLBACK, __hequ2, equal | unordered)
HIPIFY_LANES(detail::bfloat, detail::bfloat_pair, HIPIFY_FALLBACK, __hneu2, below | above | unordered)
HIPIFY_LANES(detail::bfloat, detail::bfloat_pair, HIPIFY_FALLBACK, __hleu2, below | equal | unordered)
HIPIFY_LANES(detail::bfloat, detail::bfloat_pair, HIPIFY_FALLBACK, __hgeu2, above | equal | unordered)
HIPIFY_LANES(detail::bfloat, detail::bfloat_pair, HIPIFY_FALLBACK, __hltu2, below | unordered)
HIPIFY_LANES(detail::bfloat, detail::bfloat_pair, HIPIFY_FALLBACK, __hgtu2, above | unordered)
HIPIFY_EACH_HALF(HIPIFY_MASK, __heq2_mask, equal)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hne2_mask, below | above)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hle2_mask, below | equal)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hge2_mask, above | equal)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hlt2_mask, below)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hgt2_mask, above)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hequ2_mask, equal | unordered)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hneu2_mask, below | above | unordered)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hleu2_mask, below | equal | unordered)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hgeu2_mask, above | equal | unordered)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hltu2_mask, below | unordered)
HIPIFY_EACH_HALF(HIPIFY_MASK, __hgtu2_mask, above | unordered)

}  // namespace cuda_names

#undef HIPIFY_CLASSIFY
#undef HIPIFY_EXTREME
#undef HIPIFY_BOTH_LANES
#undef HIPIFY_MASK
#undef HIPIFY_LANES

}  // namespace hipify
#endif
#endif
