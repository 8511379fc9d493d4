// PTX's arithmetic and conversions for half and bfloat16, single or packed in a word.
#ifndef HIPIFY_PTX_HALF_H
#define HIPIFY_PTX_HALF_H

#include "half_arithmetic.h"
#include "ptx.h"

#ifdef __cplusplus
namespace hipify {
namespace ptx {

using f16 = __half;
using f16x2 = __half2;
using bf16 = detail::bfloat;
using bf16x2 = detail::bfloat_pair;

}  // namespace ptx

namespace detail {

template <class Real>
HIPIFY_HOST_DEVICE Real half_finished(Real result, ptx::modifiers how) {
  return how.has(ptx::sat) ? in_unit_range(result) : how.has(ptx::relu) ? rectified(result) : result;
}

// Applies the operation to one value, or to each lane of a pair.
template <class Operation, class... Real>
HIPIFY_HOST_DEVICE auto each_half(std::false_type /* pair */, Operation operation, Real... operands) {
  return operation(operands...);
}
template <class Operation, class... Pair>
HIPIFY_HOST_DEVICE auto each_half(std::true_type /* pair */, Operation operation, Pair... operands) {
  return join(operation(split(operands).low...), operation(split(operands).high...));
}
template <class Value>
using is_pair = std::integral_constant<bool, sizeof(Value) == 4>;

template <class Real>
HIPIFY_HOST_DEVICE Real multiply_add(std::false_type /* pair */, Real lhs, Real rhs, Real addend) {
  return half_fma(lhs, rhs, addend);
}
template <class Pair>
HIPIFY_HOST_DEVICE Pair multiply_add(std::true_type /* pair */, Pair lhs, Pair rhs, Pair addend) {
  return pair_fma(lhs, rhs, addend);
}

}  // namespace detail

namespace ptx {

#define HIPIFY_BINARY(name, result)                                                                                   \
  template <class Value>                                                                                              \
  HIPIFY_HOST_DEVICE reg<Value> name(reg<Value> left, reg<Value> right, modifiers how = {}) {                            \
    using namespace detail;                                                                                           \
    return each_half(                                                                                                 \
        is_pair<Value>(), [how](auto lhs, auto rhs) { return half_finished(result, how); }, left.value, right.value); \
  }

#define HIPIFY_PACKED(name, operation)                                                        \
  template <class Value>                                                                      \
  HIPIFY_HOST_DEVICE reg<Value> name(reg<Value> left, reg<Value> right, modifiers how = {}) { \
    return detail::half_finished(detail::operation(left.value, right.value), how);            \
  }

HIPIFY_PACKED(add_half, half_sum)
HIPIFY_PACKED(sub_half, half_difference)
HIPIFY_PACKED(mul_half, half_product)
HIPIFY_BINARY(min_half, extreme(below, how.has(nan_wins), lhs, rhs))
HIPIFY_BINARY(max_half, extreme(above, how.has(nan_wins), lhs, rhs))

#undef HIPIFY_PACKED
#undef HIPIFY_BINARY

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> fma_half(reg<Value> left, reg<Value> right, reg<Value> term, modifiers how = {}) {
  using namespace detail;
  return half_finished(multiply_add(is_pair<Value>(), left.value, right.value, term.value), how);
}

// Evaluates `function` in single precision for each element of `operand`, and rounds to nearest.
template <class Value, class Function>
HIPIFY_HOST_DEVICE reg<Value> map_halves(reg<Value> operand, Function function) {
  using namespace detail;
  const auto operation = [function](auto value) { return narrow<decltype(value)>(function(widen(value))); };
  return each_half(is_pair<Value>(), operation, operand.value);
}

template <class Real>
HIPIFY_HOST_DEVICE reg<float> half_to_float(reg<Real> source) {
  return detail::widen(source.value);
}

template <class Real>
HIPIFY_HOST_DEVICE reg<Real> float_to_half(reg<float> source, modifiers how = {}) {
  using namespace detail;
  return half_finished(
      how.mode() == rounding::nearest ? narrow<Real>(source.value) : from_real<Real>(source.value, how.mode()), how);
}

template <class Real>
HIPIFY_HOST_DEVICE word floats_to_halves(reg<float> high, reg<float> low, modifiers how = {}) {
  return pack<unsigned>(float_to_half<Real>(low, how), float_to_half<Real>(high, how));
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
