// PTX's correctly rounded floating-point arithmetic, and its conversions.
#ifndef HIPIFY_PTX_FLOAT_H
#define HIPIFY_PTX_FLOAT_H

#include "ptx.h"
#include "round_directed.h"
#include "round_nearest.h"
#include "saturate.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

// .ftz turns a subnormal float into a zero of its sign, and leaves other types alone.
template <class Real>
HIPIFY_HOST_DEVICE Real flushed(ptx::reg<Real> operand, ptx::modifiers how) {
  const bool flush = how.has(ptx::ftz) && sizeof(Real) == 4 && absolute_bits(operand.value) >> 23 == 0;
  return flush ? with_sign<Real>(is_negative(operand.value), 0) : operand.value;
}

template <class Real>
HIPIFY_HOST_DEVICE ptx::reg<Real> finished(Real result, ptx::modifiers how) {
  return flushed<Real>(how.has(ptx::sat) ? unit_range(result) : result, how);
}

// .ftz also flushes a result that reaches the least normal number only by the coarser rounding of
// subnormals. The same operation at twice the scale shows that.
template <class Real>
HIPIFY_HOST_DEVICE ptx::reg<Real> finished(Real result, Real doubled, ptx::modifiers how) {
  const bool is_tiny = how.has(ptx::ftz) && sizeof(Real) == 4 && absolute_bits(doubled) < 2 << 23;
  return finished(is_tiny ? with_sign<Real>(is_negative(result), 0) : result, how);
}

// Each uses the hardware when it rounds to nearest.
template <class Real>
HIPIFY_HOST_DEVICE Real sum(Real lhs, Real rhs, rounding mode) {
  if (mode != rounding::nearest) return rounded_sum(lhs, rhs, mode);
  return sizeof(Real) == 4 ? Real(fadd_rn(float(lhs), float(rhs))) : Real(dadd_rn(lhs, rhs));
}
template <class Real>
HIPIFY_HOST_DEVICE Real product(Real lhs, Real rhs, rounding mode) {
  if (mode != rounding::nearest) return rounded_product(lhs, rhs, mode);
  return sizeof(Real) == 4 ? Real(fmul_rn(float(lhs), float(rhs))) : Real(dmul_rn(lhs, rhs));
}
template <class Real>
HIPIFY_HOST_DEVICE Real fused(Real lhs, Real rhs, Real addend, rounding mode) {
  return mode == rounding::nearest ? ::fma(lhs, rhs, addend) : rounded_fma(lhs, rhs, addend, mode);
}
template <class Real, class From>
HIPIFY_HOST_DEVICE Real converted(From value, rounding mode) {
  return mode == rounding::nearest ? Real(value) : from_real<Real>(value, mode);
}

}  // namespace detail

namespace ptx {

#define HIPIFY_BINARY(name, result)                                                     \
  template <class Real>                                                                 \
  HIPIFY_HOST_DEVICE reg<Real> name(reg<Real> left, reg<Real> right, modifiers how = {}) { \
    using namespace detail;                                                             \
    const Real lhs = flushed(left, how), rhs = flushed(right, how);                     \
    return result;                                                                      \
  }
#define HIPIFY_UNARY(name, result)                                        \
  template <class Real>                                                   \
  HIPIFY_HOST_DEVICE reg<Real> name(reg<Real> operand, modifiers how = {}) { \
    using namespace detail;                                               \
    const Real value = flushed(operand, how);                             \
    return finished(result, how);                                         \
  }

HIPIFY_BINARY(add_real, finished(sum(lhs, rhs, how.mode()), how))
HIPIFY_BINARY(sub_real, finished(sum(lhs, -rhs, how.mode()), how))
HIPIFY_BINARY(mul_real, finished(product(lhs, rhs, how.mode()), product(2 * lhs, rhs, how.mode()), how))
HIPIFY_BINARY(div_real,
              finished(rounded_quotient(lhs, rhs, how.mode()), rounded_quotient(2 * lhs, rhs, how.mode()), how))
HIPIFY_BINARY(min_real, extreme(below, how.has(nan_wins), lhs, rhs))
HIPIFY_BINARY(max_real, extreme(above, how.has(nan_wins), lhs, rhs))
HIPIFY_BINARY(copy_sign, with_sign<Real>(is_negative(lhs), absolute_bits(rhs)))
HIPIFY_UNARY(sqrt_real, rounded_root(value, how.mode()))
HIPIFY_UNARY(abs_real, with_sign<Real>(false, absolute_bits(value)))
HIPIFY_UNARY(neg_real, -value)
HIPIFY_UNARY(mov_real, value)
HIPIFY_UNARY(round_real, whole(value, how.mode()))

#undef HIPIFY_UNARY
#undef HIPIFY_BINARY

template <class Real>
HIPIFY_HOST_DEVICE reg<Real> fma_real(reg<Real> left, reg<Real> right, reg<Real> term, modifiers how = {}) {
  using namespace detail;
  const Real lhs = flushed(left, how), rhs = flushed(right, how), addend = flushed(term, how);
  return finished(fused(lhs, rhs, addend, how.mode()), fused(2 * lhs, rhs, 2 * addend, how.mode()), how);
}

#define HIPIFY_CLASS_TEST(name, result)              \
  template <class Real>                              \
  HIPIFY_HOST_DEVICE bool name(reg<Real> operand) {  \
    const Real value = operand;                      \
    return result;                                   \
  }

HIPIFY_CLASS_TEST(is_finite, detail::is_finite(value))
HIPIFY_CLASS_TEST(is_nan, detail::is_nan(value))
HIPIFY_CLASS_TEST(is_number, !detail::is_nan(value))
HIPIFY_CLASS_TEST(is_infinite, !detail::is_finite(value) && !detail::is_nan(value))
HIPIFY_CLASS_TEST(is_subnormal, value != 0 && detail::absolute_bits(value) >> (sizeof(Real) == 4 ? 23 : 52) == 0)
// PTX counts zero as normal.
HIPIFY_CLASS_TEST(is_normal, detail::is_finite(value) && !is_subnormal(operand))

#undef HIPIFY_CLASS_TEST

template <class Integer, class Real>
HIPIFY_HOST_DEVICE reg<Integer> real_to_integer(reg<Real> source, modifiers how = {}) {
  return detail::to_integer<Integer>(detail::flushed(source, how), how.mode());
}

template <class Real, class Integer>
HIPIFY_HOST_DEVICE reg<Real> integer_to_real(reg<Integer> source, modifiers how = {}) {
  return how.mode() == rounding::nearest ? Real(source.value) : detail::from_integer<Real>(source.value, how.mode());
}

template <class Real, class From>
HIPIFY_HOST_DEVICE reg<Real> real_to_real(reg<From> source, modifiers how = {}) {
  const From value = detail::flushed(source, how);
  return detail::finished(detail::converted<Real>(value, how.mode()), detail::converted<Real>(2 * value, how.mode()),
                          how);
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
