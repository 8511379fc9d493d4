// What the generated overloads share.
#pragma once

#ifdef __cplusplus

#include <cstdint>
#include <type_traits>

namespace hipify {
namespace shim {

// A template deduces 0 and NULL as integers. This one still converts to a pointer or a stream.
template <class Integer> struct Number {
  Integer value;

  template <class To, typename std::enable_if<std::is_arithmetic<To>::value, int>::type = 0>
  operator To() const { return static_cast<To>(value); }
  template <class To> operator To*() const { return reinterpret_cast<To*>(static_cast<std::uintptr_t>(value)); }
  operator dim3() const { return dim3(static_cast<unsigned>(value)); }
};

template <class Value>
typename std::conditional<std::is_integral<Value>::value, Number<Value>, Value>::type pass(Value value) {
  return {value};
}

}  // namespace shim
}  // namespace hipify

#else

#define HIPIFY_SHIM_PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, \
                         _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, form, ...) form

#endif
