// Selects the translation of an asm statement whose text comes from macros.
#ifndef HIPIFY_PTX_TEXT_H
#define HIPIFY_PTX_TEXT_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

constexpr bool is_graphic(char character) { return character > ' ' && character <= '~'; }

// Compares the graphic ASCII characters only.
constexpr bool is_same_text(const char* left, const char* right) {
  for (;; ++left, ++right) {
    while (*left && !is_graphic(*left)) ++left;
    while (*right && !is_graphic(*right)) ++right;
    if (*left != *right || !*left) return *left == *right;
  }
}

}  // namespace detail

namespace ptx {

// Returns the index of `text` among `candidates`, or -1.
template <class... Text>
constexpr int find_text(const char* text, Text... candidates) {
  const char* const list[] = {candidates...};
  for (int index = 0; index < int(sizeof...(Text)); ++index)
    if (detail::is_same_text(text, list[index])) return index;
  return -1;
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
