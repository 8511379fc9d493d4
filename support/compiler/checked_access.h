// std::array::at and std::optional::value for device code, where a failed check traps instead of throwing.
#ifndef HIPIFY_CHECKED_ACCESS_H
#define HIPIFY_CHECKED_ACCESS_H

#include <stddef.h>

namespace hipify {

template <class Array> constexpr auto at(Array&& array, size_t index) -> decltype(array[index]) {
#ifdef __HIP_DEVICE_COMPILE__
  if (index >= array.size()) __builtin_trap();
  return array[index];
#else
  return array.at(index);
#endif
}

template <class Optional> constexpr auto value(Optional&& optional) -> decltype(*static_cast<Optional&&>(optional)) {
#ifdef __HIP_DEVICE_COMPILE__
  if (!optional) __builtin_trap();
  return *static_cast<Optional&&>(optional);
#else
  return static_cast<Optional&&>(optional).value();
#endif
}

}  // namespace hipify

#endif
