// Addressing, format conversion and filtering of a hipifyImage, as NVIDIA's texture units do them.
#ifndef HIPIFY_TEXTURE_SAMPLING_H
#define HIPIFY_TEXTURE_SAMPLING_H

#include <hip/hip_runtime.h>
#include <type_traits>

#include "texture_objects.h"

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)

// HIP declares its texture functions unavailable for a GPU without texture units.
#if __HIP_NO_IMAGE_SUPPORT
#define HIPIFY_WITH_TEXTURE_UNITS(...)
#else
#define HIPIFY_WITH_TEXTURE_UNITS(...) __VA_ARGS__
#endif

namespace hipify {
namespace images {

// The constant address space lets the compiler keep the fields in scalar registers, across stores.
using Image = const __attribute__((address_space(4))) hipifyImage;

__device__ __forceinline__ Image& get_image(const void* handle) { return *(Image*)((uintptr_t)handle - 1); }

template <class Value> struct Channels { using Scalar = Value; static constexpr int count = 1; };
template <class Value, unsigned Count> struct Channels<HIP_vector_type<Value, Count>> {
  using Scalar = Value;
  static constexpr int count = Count;
};

// The axes that have coordinates. The next axis, or the third if `Layered`, selects a layer.
template <int Axes, bool Layered = false> struct Shape {};

template <class Scalar, int Count> struct Texel { Scalar channels[Count]; };

__device__ __forceinline__ char* get_address(Image& image, size_t column_bytes, int row, int slice) {
  return (char*)((__attribute__((address_space(1))) char*)image.data + column_bytes + row * image.pitch + slice * image.slice_pitch);
}

template <class Stored> __device__ __forceinline__ Stored load_channel(const char* address, int channel) {
  return reinterpret_cast<const Stored*>(address)[channel];
}

template <class Scalar> __device__ __forceinline__ Scalar convert_channel(Image& image, const char* address, int channel) {
  const int width = image.format.x;
  if (width == 32) {
    const unsigned bits = load_channel<unsigned>(address, channel);
    return std::is_floating_point<Scalar>::value ? Scalar(__uint_as_float(bits)) : Scalar(bits);
  }
#pragma push_macro("f") /* Programs may define this member's name. */
#undef f
  const bool is_signed = image.format.f == hipChannelFormatKindSigned;
  if (image.format.f == hipChannelFormatKindFloat) return Scalar(load_channel<_Float16>(address, channel));
#pragma pop_macro("f")
  const int bits = width == 8 ? load_channel<unsigned char>(address, channel) : load_channel<unsigned short>(address, channel);
  const int value = is_signed ? bits << (32 - width) >> (32 - width) : bits;
  if (!std::is_floating_point<Scalar>::value) return Scalar(value);
  if (image.sampler.readMode != hipReadModeNormalizedFloat) return Scalar(__int_as_float(value));
  return Scalar(__builtin_fmaxf(float(value) / float((1 << (width - is_signed)) - 1), -1));
}

#if !__HIP_NO_IMAGE_SUPPORT
__device__ __forceinline__ float4 sample_units(Shape<1>, hipTextureObject_t texels, float x, float, float) { return ::tex1D<float4>(texels, x); }
__device__ __forceinline__ float4 sample_units(Shape<2>, hipTextureObject_t texels, float x, float y, float) { return ::tex2D<float4>(texels, x, y); }
__device__ __forceinline__ float4 sample_units(Shape<3>, hipTextureObject_t texels, float x, float y, float z) { return ::tex3D<float4>(texels, x, y, z); }
__device__ __forceinline__ float4 sample_units(Shape<1, true>, hipTextureObject_t texels, float x, float, float z) { return ::tex1DLayered<float4>(texels, x, int(z)); }
__device__ __forceinline__ float4 sample_units(Shape<2, true>, hipTextureObject_t texels, float x, float y, float z) { return ::tex2DLayered<float4>(texels, x, y, int(z)); }
#endif

// A negative index selects the border color.
template <class Scalar, int Count, class Form>
__device__ __forceinline__ Texel<Scalar, Count> load_texel(Form form, Image& image, int column, int row, int slice) {
  Texel<Scalar, Count> texel;
  static_cast<void>(form);
  if ((column | row | slice) < 0) {
    for (int channel = 0; channel < Count; ++channel) {
      const float color = image.sampler.borderColor[channel];
      texel.channels[channel] = std::is_floating_point<Scalar>::value ? Scalar(color) : Scalar(__float_as_int(color));
    }
    return texel;
  }
  HIPIFY_WITH_TEXTURE_UNITS(if (std::is_floating_point<Scalar>::value && image.texels) {
    const float4 value = sample_units(form, image.texels, column + 0.5f, row + 0.5f, slice + 0.5f);
    __builtin_memcpy(&texel, &value, sizeof texel < sizeof value ? sizeof texel : sizeof value);
    return texel;
  })
  const char* const address = get_address(image, size_t(column) * image.element_size, row, slice);
  for (int channel = 0; channel < Count; ++channel) {
    const bool is_stored = channel == 0 || channel * image.format.x < 8 * image.element_size;
    texel.channels[channel] = is_stored ? convert_channel<Scalar>(image, address, channel) : Scalar(0);
  }
  return texel;
}

// The two texels of one axis around a coordinate, and the weight of the second in 256ths.
struct Neighbors {
  int indexes[2], weight;
};

__device__ __forceinline__ Neighbors find_neighbors(Image& image, int axis, float coordinate, bool filters, bool is_face = false) {
  const int extent = image.extents[axis], mode = is_face ? hipAddressModeClamp : image.sampler.addressMode[axis];
  // Wrapping and mirroring need normalized coordinates, and otherwise clamp.
  const bool is_normalized = is_face || image.sampler.normalizedCoords;
  const bool wraps = is_normalized && mode == hipAddressModeWrap, mirrors = is_normalized && mode == hipAddressModeMirror;
  if (coordinate != coordinate) coordinate = 0;
  if (wraps) coordinate -= __builtin_floorf(coordinate);
  if (mirrors) coordinate -= 2 * __builtin_floorf(coordinate / 2);
  if (is_normalized) coordinate *= extent;
  const float position = __builtin_fminf(__builtin_fmaxf(filters ? coordinate - 0.5f : coordinate, -2), 2.0f * extent + 2);
  const int fixed_point = int(__builtin_floorf(position * 256 + (filters ? 0.5f : 0)));
  Neighbors neighbors{{fixed_point >> 8, (fixed_point >> 8) + 1}, filters ? fixed_point & 255 : 0};
  for (int& index : neighbors.indexes) {
    if (wraps) index += index < 0 ? extent : index >= extent ? -extent : 0;
    if (mirrors && index >= extent) index = 2 * extent - 1 - index;
    const bool is_outside = index < 0 || index >= extent;
    index = is_outside && mode == hipAddressModeBorder ? -1 : index < 0 ? 0 : is_outside ? extent - 1 : index;
  }
  if (neighbors.indexes[0] == neighbors.indexes[1] && !wraps && !mirrors && mode != hipAddressModeBorder) neighbors.weight = 0;
  return neighbors;
}

// Divides a weight in 256ths between the two texels of an axis.
__device__ __forceinline__ int split_weight(int weight, const Neighbors& axis, int side, bool rounds_up = true) {
  const int second = (weight * axis.weight + 127 + rounds_up) >> 8;
  return side ? second : weight - second;
}

template <class Value, class Scalar, int Count> __device__ __forceinline__ Value make_value(const Texel<Scalar, Count>& texel) {
  Value value;
  __builtin_memcpy(static_cast<void*>(&value), &texel, sizeof texel);
  return value;
}

// In a layered image, `layer` takes the place of `z`.
template <class Value, int Axes, bool Layered>
__device__ __forceinline__ Value sample(Shape<Axes, Layered> form, Image& image, float x, float y, float z, int layer = 0, bool is_face = false) {
  using Scalar = typename Channels<Value>::Scalar;
  constexpr int count = Channels<Value>::count;
  const bool filters = std::is_floating_point<Scalar>::value && image.sampler.filterMode == hipFilterModeLinear;
  layer = Layered && unsigned(layer) >= unsigned(image.extents[2]) ? image.extents[2] - 1 : layer;
  const Neighbors columns = find_neighbors(image, 0, x, filters, is_face);
  // A 1D texture is a single row that is read at y = 0, so a border above it counts too.
  const bool has_rows = Axes > 1 || (!Layered && image.sampler.addressMode[1] == hipAddressModeBorder);
  const Neighbors rows = has_rows ? find_neighbors(image, 1, y, filters, is_face) : Neighbors{};
  const Neighbors slices = Axes > 2 ? find_neighbors(image, 2, z, filters) : Neighbors{{layer, layer}, 0};
  if (!filters) return make_value<Value>(load_texel<Scalar, count>(form, image, columns.indexes[0], rows.indexes[0], slices.indexes[0]));
  Texel<Scalar, count> sum{};
#pragma nounroll
  for (int corner = 0; corner < (Axes == 3 ? 8 : has_rows ? 4 : 2); ++corner) {
    const int right = corner & 1, lower = corner >> 1 & 1, back = corner >> 2;
    const int weight = split_weight(split_weight(split_weight(256, slices, back), columns, right), rows, lower, right);
    // A texel without weight may be infinite or NaN.
    if (weight == 0) continue;
    const auto texel = load_texel<Scalar, count>(form, image, right ? columns.indexes[1] : columns.indexes[0],
                                                 lower ? rows.indexes[1] : rows.indexes[0], back ? slices.indexes[1] : slices.indexes[0]);
    for (int channel = 0; channel < count; ++channel) sum.channels[channel] += texel.channels[channel] * (weight / 256.0f);
  }
  return make_value<Value>(sum);
}

template <class Value> __device__ __forceinline__ Value fetch(Image& image, int index) {
  using Scalar = typename Channels<Value>::Scalar;
  constexpr int count = Channels<Value>::count;
  const bool is_inside = unsigned(index) < unsigned(image.extents[0]);
  return make_value<Value>(is_inside ? load_texel<Scalar, count>(Shape<1>(), image, index, 0, 0) : Texel<Scalar, count>{});
}

template <class Value> __device__ __forceinline__ Value gather(Image& image, float x, float y, int channel) {
  using Scalar = typename Channels<Value>::Scalar;
  const Neighbors columns = find_neighbors(image, 0, x, true), rows = find_neighbors(image, 1, y, true);
  Texel<Scalar, 4> corners;
  for (int corner = 0; corner < 4; ++corner)
    corners.channels[corner] = load_texel<Scalar, 4>(Shape<2>(), image, columns.indexes[corner == 1 || corner == 2], rows.indexes[corner < 2], 0).channels[channel];
  return make_value<Value>(corners);
}

template <class Value> __device__ __forceinline__ Value sample_cube(Image& image, float x, float y, float z, int layer) {
  const float sizes[] = {__builtin_fabsf(x), __builtin_fabsf(y), __builtin_fabsf(z)};
  const int axis = sizes[2] >= sizes[0] && sizes[2] >= sizes[1] ? 2 : sizes[1] >= sizes[0] ? 1 : 0;
  const float major = axis == 0 ? x : axis == 1 ? y : z, sign = major < 0 ? -1 : 1;
  const float across = axis == 0 ? -sign * z : axis == 1 ? x : sign * x, down = axis == 1 ? sign * z : -y;
  return sample<Value>(Shape<2, true>(), image, (across / (sign * major) + 1) / 2, (down / (sign * major) + 1) / 2, 0,
                       6 * layer + 2 * axis + (major < 0), true);
}

}  // namespace images
}  // namespace hipify

#endif
#endif
