// The logarithms, powers and division by an invariant of <cuda/cmath>.
#ifndef HIPIFY_LIBCU_INTEGER_H
#define HIPIFY_LIBCU_INTEGER_H

#include "libcu_bit.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/cmath>
#else
namespace cuda {

template <class Value> constexpr int ilog2(Value value) noexcept { return int(std::bit_width(::std::make_unsigned_t<Value>(value))) - 1; }
template <class Value> constexpr int ceil_ilog2(Value value) noexcept { return int(std::bit_width(::std::make_unsigned_t<Value>(value - 1))); }

template <class Value> constexpr int ilog10(Value value) noexcept {
  int logarithm = 0;
  for (; value >= 10; value /= 10) ++logarithm;
  return logarithm;
}

template <class Value> constexpr bool is_power_of_two(Value value) noexcept {
  return std::has_single_bit(::std::make_unsigned_t<Value>(value));
}
template <class Value> constexpr Value next_power_of_two(Value value) noexcept {
  return Value(std::bit_ceil(::std::make_unsigned_t<Value>(value)));
}
template <class Value> constexpr Value prev_power_of_two(Value value) noexcept {
  return Value(std::bit_floor(::std::make_unsigned_t<Value>(value)));
}

// Divides a non-negative integer by a positive one with a multiplication and two shifts.
template <class Value, bool DivisorIsNeverOne = false> class fast_mod_div {
  using Word = ::std::conditional_t<sizeof(Value) == 8, unsigned long long, unsigned>;
  __extension__ typedef ::std::conditional_t<sizeof(Value) == 8, unsigned __int128, unsigned long long> DoubleWord;
  static constexpr int word_bits = 8 * sizeof(Word);

 public:
  constexpr explicit fast_mod_div(Value divisor) noexcept
      : divisor_(divisor),
        shift_count_(ceil_ilog2(Word(divisor))),
        multiplier_(Word((((DoubleWord(1) << shift_count_) - Word(divisor)) << word_bits) / Word(divisor) + 1)) {}

  constexpr operator Value() const noexcept { return divisor_; }

  template <class Dividend> friend constexpr ::std::common_type_t<Value, Dividend> operator/(Dividend dividend, fast_mod_div divisor) noexcept {
    static_assert(sizeof(Dividend) <= sizeof(Word), "the dividend is wider than the divisor");
    const Word high = Word(DoubleWord(Word(dividend)) * divisor.multiplier_ >> word_bits);
    return divisor.shift_count_ == 0 ? Word(dividend) : (high + (Word(dividend) - high) / 2) >> (divisor.shift_count_ - 1);
  }
  template <class Dividend> friend constexpr ::std::common_type_t<Value, Dividend> operator%(Dividend dividend, fast_mod_div divisor) noexcept {
    return dividend - dividend / divisor * divisor.divisor_;
  }

 private:
  Value divisor_;
  int shift_count_;
  Word multiplier_;
};

// Returns the quotient and the remainder.
template <class Dividend, class Value, bool DivisorIsNeverOne>
constexpr auto div(Dividend dividend, fast_mod_div<Value, DivisorIsNeverOne> divisor) noexcept {
  return ::std::make_pair(dividend / divisor, dividend % divisor);
}

}  // namespace cuda
#endif

#endif
