// <cuda/std/span>, which libcu++ has before C++20.
#ifndef HIPIFY_LIBCU_SPAN_H
#define HIPIFY_LIBCU_SPAN_H

#include "libcu_std.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/std/span>
#elif __cplusplus >= 202002L
#include <span>
#else
namespace cuda {
namespace std {

constexpr size_t dynamic_extent = size_t(-1);

template <class Element, size_t Extent = dynamic_extent> class span {
  template <class Other> using RequireConvertible = ::std::enable_if_t<::std::is_convertible<Other (*)[], Element (*)[]>::value, int>;

 public:
  using element_type = Element;
  using value_type = ::std::remove_cv_t<Element>;
  using size_type = size_t;
  using difference_type = ::std::ptrdiff_t;
  using pointer = Element*;
  using const_pointer = const Element*;
  using reference = Element&;
  using const_reference = const Element&;
  using iterator = Element*;
  using reverse_iterator = ::std::reverse_iterator<iterator>;
  static constexpr size_t extent = Extent;

  constexpr span() noexcept = default;
  constexpr span(pointer first, size_t count) : data_(first), size_(count) {}
  template <class Other, RequireConvertible<Other> = 0>
  constexpr span(pointer first, Other* last) : span(first, size_t(last - first)) {}
  template <size_t Count> constexpr span(Element (&elements)[Count]) noexcept : span(elements, Count) {}
  // Takes a container or another span.
  template <class Range, RequireConvertible<::std::remove_pointer_t<decltype(::std::declval<Range&>().data())>> = 0>
  constexpr span(Range&& range) : span(range.data(), range.size()) {}

  constexpr pointer data() const noexcept { return data_; }
  constexpr size_t size() const noexcept { return Extent == dynamic_extent ? size_ : Extent; }
  constexpr size_t size_bytes() const noexcept { return size() * sizeof(Element); }
  constexpr bool empty() const noexcept { return size() == 0; }
  constexpr reference operator[](size_t index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }
  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  constexpr span<Element> first(size_t count) const { return {data_, count}; }
  constexpr span<Element> last(size_t count) const { return {end() - count, count}; }
  constexpr span<Element> subspan(size_t offset, size_t count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }
  template <size_t Count> constexpr span<Element, Count> first() const { return first(Count); }
  template <size_t Count> constexpr span<Element, Count> last() const { return last(Count); }
  template <size_t Offset, size_t Count = dynamic_extent>
  constexpr span<Element, Count != dynamic_extent || Extent == dynamic_extent ? Count : Extent - Offset> subspan() const {
    return subspan(Offset, Count);
  }

 private:
  pointer data_ = nullptr;
  size_t size_ = 0;
};

#if __cplusplus >= 201703L
// Without the attributes, clang ignores a guide in device code.
template <class Element, class End> __host__ __device__ span(Element*, End) -> span<Element>;
template <class Element, size_t Count> __host__ __device__ span(Element (&)[Count]) -> span<Element, Count>;
template <class Element, size_t Count> __host__ __device__ span(::std::array<Element, Count>&) -> span<Element, Count>;
template <class Element, size_t Count> __host__ __device__ span(const ::std::array<Element, Count>&) -> span<const Element, Count>;
template <class Range> __host__ __device__ span(Range&&) -> span<::std::remove_pointer_t<decltype(::std::declval<Range&>().data())>>;

template <class Element, size_t Extent> constexpr span<const ::std::byte> as_bytes(span<Element, Extent> elements) noexcept {
  return {reinterpret_cast<const ::std::byte*>(elements.data()), elements.size_bytes()};
}
template <class Element, size_t Extent> constexpr span<::std::byte> as_writable_bytes(span<Element, Extent> elements) noexcept {
  return {reinterpret_cast<::std::byte*>(elements.data()), elements.size_bytes()};
}
#endif

}  // namespace std
}  // namespace cuda
#endif

#endif
