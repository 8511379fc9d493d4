// Texture fetches that take both HIP's texture objects and those of texture_objects.h.
#ifndef HIPIFY_TEXTURES_H
#define HIPIFY_TEXTURES_H

#include "texture_sampling.h"

#ifdef __HIPCC__
namespace hipify {

#define HIPIFY_UNWRAP(...) __VA_ARGS__

#ifdef __HIP_PLATFORM_NVIDIA__
#define HIPIFY_TEXTURE(name, parameters, arguments, ...) using ::name;
#else
// `arguments` passes on `parameters`, and the last macro argument is the software form.
#define HIPIFY_TEXTURE(name, parameters, arguments, ...)                                                               \
  template <class Value> __device__ __forceinline__ Value name(hipTextureObject_t object, HIPIFY_UNWRAP parameters) { \
    HIPIFY_WITH_TEXTURE_UNITS(if (__builtin_expect(!HIPIFY_IS_SOFTWARE_IMAGE(object), true))                           \
                                return ::name<Value>(object, HIPIFY_UNWRAP arguments);)                                \
    using namespace images;                                                                                            \
    Image& image = get_image(object);                                                                                  \
    return __VA_ARGS__;                                                                                                \
  }                                                                                                                    \
  template <class Value>                                                                                               \
  __device__ __forceinline__ void name(Value* target, hipTextureObject_t object, HIPIFY_UNWRAP parameters) {           \
    *target = hipify::name<Value>(object, HIPIFY_UNWRAP arguments);                                                    \
  }                                                                                                                    \
  template <class Value, int Type, hipTextureReadMode Mode, class... Coordinates>                                      \
  __device__ __forceinline__ auto name(const texture<Value, Type, Mode>& reference, Coordinates... coordinates) {      \
    return ::name(reference, coordinates...);                                                                          \
  }
#endif

// A software texture has one mipmap level.
#define HIPIFY_SHAPE(name, Gradient, parameters, arguments, ...)                                                          \
  HIPIFY_TEXTURE(name, parameters, arguments, __VA_ARGS__)                                                                \
  HIPIFY_TEXTURE(name##Lod, (HIPIFY_UNWRAP_AGAIN parameters, float level), (HIPIFY_UNWRAP_AGAIN arguments, level),        \
                 ((void)level, __VA_ARGS__))                                                                              \
  HIPIFY_TEXTURE(name##Grad, (HIPIFY_UNWRAP_AGAIN parameters, Gradient across, Gradient down),                            \
                 (HIPIFY_UNWRAP_AGAIN arguments, across, down), ((void)across, (void)down, __VA_ARGS__))
#define HIPIFY_UNWRAP_AGAIN(...) __VA_ARGS__

HIPIFY_TEXTURE(tex1Dfetch, (int index), (index), fetch<Value>(image, index))
HIPIFY_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel), gather<Value>(image, x, y, channel))
HIPIFY_SHAPE(tex1D, float, (float x), (x), sample<Value>(Shape<1>(), image, x, 0, 0))
HIPIFY_SHAPE(tex2D, float2, (float x, float y), (x, y), sample<Value>(Shape<2>(), image, x, y, 0))
HIPIFY_SHAPE(tex3D, float4, (float x, float y, float z), (x, y, z), sample<Value>(Shape<3>(), image, x, y, z))
HIPIFY_SHAPE(tex1DLayered, float, (float x, int layer), (x, layer), sample<Value>(Shape<1, true>(), image, x, 0, 0, layer))
HIPIFY_SHAPE(tex2DLayered, float2, (float x, float y, int layer), (x, y, layer), sample<Value>(Shape<2, true>(), image, x, y, 0, layer))
HIPIFY_SHAPE(texCubemap, float4, (float x, float y, float z), (x, y, z), sample_cube<Value>(image, x, y, z, 0))
HIPIFY_SHAPE(texCubemapLayered, float4, (float x, float y, float z, int layer), (x, y, z, layer), sample_cube<Value>(image, x, y, z, layer))

#undef HIPIFY_UNWRAP_AGAIN
#undef HIPIFY_SHAPE
#undef HIPIFY_TEXTURE
#undef HIPIFY_UNWRAP

}  // namespace hipify
#endif

#endif
