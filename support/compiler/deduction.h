// Class template argument deduction for device code. The host's deduction guides are usable outside a function body.
#ifndef HIPIFY_DEDUCTION_H
#define HIPIFY_DEDUCTION_H

#include <array>
#include <tuple>
#include <utility>

#if __cplusplus >= 201703L
namespace hipify {

template <class... Values, class Result = decltype(std::array{std::declval<Values>()...})>
constexpr Result deduce_array(Values&&... values) {
  return Result{std::forward<Values>(values)...};
}
template <class... Values, class Result = decltype(std::pair{std::declval<Values>()...})>
constexpr Result deduce_pair(Values&&... values) {
  return Result{std::forward<Values>(values)...};
}
template <class... Values, class Result = decltype(std::tuple{std::declval<Values>()...})>
constexpr Result deduce_tuple(Values&&... values) {
  return Result{std::forward<Values>(values)...};
}

}  // namespace hipify
#endif

#endif
