// The counting, constant, strided and transform iterators of <cuda/iterator>.
#ifndef HIPIFY_LIBCU_ITERATOR_H
#define HIPIFY_LIBCU_ITERATOR_H

#include "libcu_std.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/iterator>
#else
namespace cuda {
namespace hipify_detail {

// The operators of a random-access iterator. `Iterator` has `operator*`, `operator+=`, and `distance_from`.
template <class Iterator, class Reference> struct IteratorOperators {
  using iterator_category = ::std::random_access_iterator_tag;
  using value_type = ::std::decay_t<Reference>;
  using difference_type = ::std::ptrdiff_t;
  using pointer = void;
  using reference = Reference;

  constexpr Reference operator[](difference_type offset) const { return *(static_cast<const Iterator&>(*this) + offset); }
  friend constexpr Iterator operator+(Iterator start, difference_type offset) { return start += offset; }
  friend constexpr Iterator operator+(difference_type offset, Iterator start) { return start += offset; }
  friend constexpr Iterator operator-(Iterator start, difference_type offset) { return start += -offset; }
  friend constexpr Iterator& operator-=(Iterator& start, difference_type offset) { return start += -offset; }
  friend constexpr Iterator& operator++(Iterator& start) { return start += 1; }
  friend constexpr Iterator& operator--(Iterator& start) { return start += -1; }
  friend constexpr Iterator operator++(Iterator& start, int) { return ++start - 1; }
  friend constexpr Iterator operator--(Iterator& start, int) { return --start + 1; }
  friend constexpr difference_type operator-(const Iterator& lhs, const Iterator& rhs) { return lhs.distance_from(rhs); }
#define HIPIFY_ORDERING(sign) \
  friend constexpr bool operator sign(const Iterator& lhs, const Iterator& rhs) { return lhs - rhs sign 0; }
  HIPIFY_ORDERING(==) HIPIFY_ORDERING(!=) HIPIFY_ORDERING(<) HIPIFY_ORDERING(<=) HIPIFY_ORDERING(>) HIPIFY_ORDERING(>=)
#undef HIPIFY_ORDERING
};

}  // namespace hipify_detail

template <class Value> class counting_iterator : public hipify_detail::IteratorOperators<counting_iterator<Value>, Value> {
  Value value_{};

 public:
  counting_iterator() = default;
  constexpr explicit counting_iterator(Value start) : value_(start) {}
  constexpr Value operator*() const { return value_; }
  constexpr counting_iterator& operator+=(::std::ptrdiff_t offset) { return value_ = Value(value_ + offset), *this; }
  constexpr ::std::ptrdiff_t distance_from(const counting_iterator& other) const {
    return ::std::ptrdiff_t(size_t(value_) - size_t(other.value_));
  }
};

template <class Value, class Index = ::std::ptrdiff_t>
class constant_iterator : public hipify_detail::IteratorOperators<constant_iterator<Value, Index>, Value> {
  Value value_{};
  ::std::ptrdiff_t index_ = 0;

 public:
  constant_iterator() = default;
  constexpr explicit constant_iterator(Value value, Index index = 0) : value_(value), index_(index) {}
  constexpr Value operator*() const { return value_; }
  constexpr constant_iterator& operator+=(::std::ptrdiff_t offset) { return index_ += offset, *this; }
  constexpr ::std::ptrdiff_t distance_from(const constant_iterator& other) const { return index_ - other.index_; }
};

template <class Base, class Stride = ::std::ptrdiff_t>
class strided_iterator : public hipify_detail::IteratorOperators<strided_iterator<Base, Stride>, decltype(*::std::declval<Base>())> {
  Base base_{};
  Stride stride_{};

 public:
  strided_iterator() = default;
  constexpr strided_iterator(Base start, Stride step) : base_(start), stride_(step) {}
  constexpr const Base& base() const { return base_; }
  constexpr ::std::ptrdiff_t stride() const { return stride_; }
  constexpr decltype(auto) operator*() const { return *base_; }
  constexpr strided_iterator& operator+=(::std::ptrdiff_t offset) { return base_ += offset * stride(), *this; }
  constexpr ::std::ptrdiff_t distance_from(const strided_iterator& other) const { return (base_ - other.base_) / stride(); }
};

template <class Base, class Function>
class transform_iterator
    : public hipify_detail::IteratorOperators<transform_iterator<Base, Function>,
                                              decltype(::std::declval<Function&>()(*::std::declval<Base>()))> {
  Base base_;
  mutable Function function_;

 public:
  constexpr transform_iterator(Base start, Function function) : base_(start), function_(function) {}
  constexpr const Base& base() const { return base_; }
  constexpr decltype(auto) operator*() const { return function_(*base_); }
  constexpr transform_iterator& operator+=(::std::ptrdiff_t offset) { return base_ += offset, *this; }
  constexpr ::std::ptrdiff_t distance_from(const transform_iterator& other) const { return base_ - other.base_; }
};

template <class Value> constexpr auto make_counting_iterator(Value start) { return counting_iterator<Value>(start); }
template <class Value, class Index = ::std::ptrdiff_t> constexpr auto make_constant_iterator(Value value, Index index = 0) {
  return constant_iterator<Value, Index>(value, index);
}
template <class Base, class Stride> constexpr auto make_strided_iterator(Base start, Stride step) {
  return strided_iterator<Base, Stride>(start, step);
}
template <class Base, class Function> constexpr auto make_transform_iterator(Base start, Function function) {
  return transform_iterator<Base, Function>(start, function);
}

}  // namespace cuda
#endif

#endif
