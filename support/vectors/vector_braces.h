// Gives `float4 v{values}` CUDA's meaning where the translator cannot tell what `values` are: a vector is copied, and
// scalars are followed by zeros. HIP's constructor would copy one scalar to every component.
#ifndef HIPIFY_VECTOR_BRACES_H
#define HIPIFY_VECTOR_BRACES_H

#include <hip/hip_runtime.h>

namespace hipify {

template <class Vector> __host__ __device__ constexpr Vector make_vector(const Vector& vector) { return vector; }

#ifdef __HIP_PLATFORM_NVIDIA__
template <class Vector, class... Rest>
__host__ __device__ constexpr Vector make_vector(decltype(Vector::x) first, Rest... rest) {
  return Vector{first, static_cast<decltype(Vector::x)>(rest)...};
}
#else
namespace detail {
template <class Vector> struct VectorBuilder;
#define HIPIFY_VECTOR_BUILDER(WIDTH, ...)                                                                         \
  template <class Element> struct VectorBuilder<HIP_vector_type<Element, WIDTH>> {                                \
    using Component = Element;                                                                                    \
    __host__ __device__ static constexpr HIP_vector_type<Element, WIDTH> build(const Element (&components)[4]) { \
      return HIP_vector_type<Element, WIDTH>(__VA_ARGS__);                                                        \
    }                                                                                                             \
  };
HIPIFY_VECTOR_BUILDER(1, components[0])
HIPIFY_VECTOR_BUILDER(2, components[0], components[1])
HIPIFY_VECTOR_BUILDER(3, components[0], components[1], components[2])
HIPIFY_VECTOR_BUILDER(4, components[0], components[1], components[2], components[3])
#undef HIPIFY_VECTOR_BUILDER
}  // namespace detail

template <class Vector, class Component = typename detail::VectorBuilder<Vector>::Component, class... Rest>
__host__ __device__ constexpr Vector make_vector(typename detail::VectorBuilder<Vector>::Component first, Rest... rest) {
  return detail::VectorBuilder<Vector>::build({first, static_cast<Component>(rest)...});
}
#endif

}  // namespace hipify

#endif
