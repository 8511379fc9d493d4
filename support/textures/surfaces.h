// Surface reads and writes that take both HIP's surface objects and those of texture_objects.h, in all of CUDA's forms.
//
// An access out of range reads zero or is dropped, which is CUDA's zero mode. Trap mode does the same.
#ifndef HIPIFY_SURFACES_H
#define HIPIFY_SURFACES_H

#include "texture_sampling.h"

#ifdef __HIPCC__
namespace hipify {

#ifdef __HIP_PLATFORM_NVIDIA__
#define HIPIFY_SURFACE(shape, ...) using ::surf##shape##read; using ::surf##shape##write;
#else

namespace surfaces {
using Image = __attribute__((address_space(4))) unsigned*;

extern "C" {
__device__ int __ockl_image_width_1D(Image);
__device__ int __ockl_image_width_2D(Image);
__device__ int __ockl_image_height_2D(Image);
__device__ int __ockl_image_width_3D(Image);
__device__ int __ockl_image_height_3D(Image);
__device__ int __ockl_image_depth_3D(Image);
}

// A coordinate under a boundary mode. Columns count bytes, so their unit is the size of an element.
template <int (*Extent)(Image)>
__device__ inline int bound(hipSurfaceObject_t surface, int coordinate, int boundary, int unit = 1) {
  if (boundary != hipBoundaryModeClamp) return coordinate;
  const int last = (Extent((Image)surface) - 1) * unit;
  return coordinate < 0 ? 0 : coordinate > last ? last : coordinate;
}

// Returns the address of an element of a software surface, or nullptr.
template <class Value>
__device__ __forceinline__ Value* find_element(images::Image& image, int boundary, int column, int line, int slice) {
  const int limits[] = {image.extents[0] * image.element_size - int(sizeof(Value)), image.extents[1] - 1, image.extents[2] - 1};
  int position[] = {column, line, slice};
  for (int axis = 0; axis < 3; ++axis) {
    if (unsigned(position[axis]) <= unsigned(limits[axis])) continue;
    if (boundary != hipBoundaryModeClamp) return nullptr;
    position[axis] = position[axis] < 0 ? 0 : limits[axis];
  }
  return reinterpret_cast<Value*>(images::get_address(image, position[0], position[1], position[2]));
}
}  // namespace surfaces

#define HIPIFY_BOUND(extent, ...) surfaces::bound<surfaces::__ockl_image_##extent>(surface, __VA_ARGS__)
#define HIPIFY_UNWRAP(...) __VA_ARGS__

// `parameters` declares the coordinates. `position` passes them to the software form, and `bounded` to HIP.
#define HIPIFY_SURFACE(shape, parameters, position, bounded)                                                         \
  template <class Value>                                                                                             \
  __device__ inline void surf##shape##read(Value* target, hipSurfaceObject_t surface, HIPIFY_UNWRAP parameters,      \
                                           hipSurfaceBoundaryMode boundary = hipBoundaryModeTrap) {                  \
    HIPIFY_WITH_TEXTURE_UNITS(if (__builtin_expect(!HIPIFY_IS_SOFTWARE_IMAGE(surface), true))                        \
                                return ::surf##shape##read(target, surface, HIPIFY_UNWRAP bounded);)                 \
    const Value* const element = surfaces::find_element<Value>(images::get_image(surface), boundary, HIPIFY_UNWRAP position); \
    *target = element ? *element : Value{};                                                                          \
  }                                                                                                                  \
  template <class Value>                                                                                             \
  __device__ inline void surf##shape##write(Value item, hipSurfaceObject_t surface, HIPIFY_UNWRAP parameters,        \
                                            hipSurfaceBoundaryMode boundary = hipBoundaryModeTrap) {                 \
    HIPIFY_WITH_TEXTURE_UNITS(if (__builtin_expect(!HIPIFY_IS_SOFTWARE_IMAGE(surface), true))                        \
                                return ::surf##shape##write(item, surface, HIPIFY_UNWRAP bounded);)                  \
    Value* const element = surfaces::find_element<Value>(images::get_image(surface), boundary, HIPIFY_UNWRAP position); \
    if (element) *element = item;                                                                                    \
  }                                                                                                                  \
  template <class Value, class... Position>                                                                          \
  __device__ inline Value surf##shape##read(hipSurfaceObject_t surface, Position... coordinates) {                   \
    Value item;                                                                                                      \
    hipify::surf##shape##read(&item, surface, coordinates...);                                                       \
    return item;                                                                                                     \
  }
#endif

#define HIPIFY_COLUMN(shape) HIPIFY_BOUND(width_##shape, column, boundary, sizeof(Value))
#define HIPIFY_LINE(shape) HIPIFY_BOUND(height_##shape, line, boundary)

HIPIFY_SURFACE(1D, (int column), (column, 0, 0), (HIPIFY_COLUMN(1D)))
HIPIFY_SURFACE(2D, (int column, int line), (column, line, 0), (HIPIFY_COLUMN(2D), HIPIFY_LINE(2D)))
HIPIFY_SURFACE(3D, (int column, int line, int slice), (column, line, slice),
               (HIPIFY_COLUMN(3D), HIPIFY_LINE(3D), HIPIFY_BOUND(depth_3D, slice, boundary)))
HIPIFY_SURFACE(1DLayered, (int column, int layer), (column, 0, layer), (HIPIFY_COLUMN(1D), layer))
HIPIFY_SURFACE(2DLayered, (int column, int line, int layer), (column, line, layer), (HIPIFY_COLUMN(2D), HIPIFY_LINE(2D), layer))
HIPIFY_SURFACE(Cubemap, (int column, int line, int face), (column, line, face), (HIPIFY_COLUMN(2D), HIPIFY_LINE(2D), face))

#undef HIPIFY_LINE
#undef HIPIFY_COLUMN
#undef HIPIFY_SURFACE
#undef HIPIFY_UNWRAP
#undef HIPIFY_BOUND

}  // namespace hipify
#endif

#endif
