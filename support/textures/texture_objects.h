/* Texture and surface objects that kernels read with ordinary loads, for a GPU that has no texture units or refuses the
 * format, filter or pitch. Also valid C.
 *
 * Such a handle is the device address of a hipifyImage, with its lowest bit set. */
#ifndef HIPIFY_TEXTURE_OBJECTS_H
#define HIPIFY_TEXTURE_OBJECTS_H

#include "texture_arrays.h"
#include <string.h>

typedef struct hipifyImage {
  char *data;
  size_t pitch, slice_pitch;
  /* The third extent counts slices, layers or faces. */
  int extents[3], element_size;
  struct hipChannelFormatDesc format;
  /* Replaces `data` for one of HIP's own arrays: a texture object without filtering. */
  hipTextureObject_t texels;
  struct hipResourceDesc resource;
  struct hipTextureDesc sampler;
} hipifyImage;

/* Returns 0 for a resource that has no software form. */
static inline int hipifyDescribeImage(hipifyImage *image, const struct hipResourceDesc *resource) {
  struct hipExtent extent = make_hipExtent(0, 0, 0);
  memset(image, 0, sizeof *image);
  image->resource = *resource;
  if (resource->resType == hipResourceTypeArray) {
    const hipifyArray *const array = hipifyFindSoftwareArray(resource->res.array.array);
    unsigned flags;
    if (hipifyArrayGetInfo(&image->format, &extent, &flags, resource->res.array.array) != hipSuccess) return 0;
    if (array) image->data = array->data, image->pitch = array->pitch, image->slice_pitch = array->pitch * array->row_count;
  } else if (resource->resType == hipResourceTypePitch2D) {
    image->data = (char *)resource->res.pitch2D.devPtr, image->format = resource->res.pitch2D.desc;
    image->pitch = resource->res.pitch2D.pitchInBytes;
    extent = make_hipExtent(resource->res.pitch2D.width, resource->res.pitch2D.height, 0);
  } else if (resource->resType == hipResourceTypeLinear && hipifyGetElementSize(&resource->res.linear.desc)) {
    image->data = (char *)resource->res.linear.devPtr, image->format = resource->res.linear.desc;
    extent.width = resource->res.linear.sizeInBytes / hipifyGetElementSize(&image->format);
  }
  image->element_size = (int)hipifyGetElementSize(&image->format);
  image->extents[0] = (int)extent.width;
  image->extents[1] = extent.height ? (int)extent.height : 1, image->extents[2] = extent.depth ? (int)extent.depth : 1;
  return image->element_size && extent.width && (image->data || resource->resType == hipResourceTypeArray);
}

static inline hipError_t hipifyUploadImage(uintptr_t *handle, const hipifyImage *image) {
  void *address = NULL;
  const hipError_t status = hipMalloc(&address, sizeof *image);
  *handle = (uintptr_t)address + 1;
  return status == hipSuccess ? hipMemcpy(address, image, sizeof *image, hipMemcpyHostToDevice) : status;
}

static inline hipError_t hipifyDownloadImage(hipifyImage *image, uintptr_t handle) {
  return hipMemcpy(image, (const void *)(handle - 1), sizeof *image, hipMemcpyDeviceToHost);
}

static inline int hipifyIsSoftwareResource(const struct hipResourceDesc *resource) {
  return resource->resType == hipResourceTypeArray && hipifyFindSoftwareArray(resource->res.array.array);
}

/* HIP's NVIDIA platform has integer handles, which may be odd. */
#ifdef __HIP_PLATFORM_NVIDIA__
#define HIPIFY_IS_SOFTWARE_IMAGE(handle) 0
#else
#define HIPIFY_IS_SOFTWARE_IMAGE(handle) ((uintptr_t)(handle) & 1)
#endif

static inline hipError_t hipifyCreateTextureObject(hipTextureObject_t *texture, const struct hipResourceDesc *resource,
                                                   const struct hipTextureDesc *sampler, const struct hipResourceViewDesc *view) {
  hipifyImage image;
  uintptr_t handle;
  hipError_t status;
  if (!texture || !resource || !sampler) return hipErrorInvalidValue;
  if (!hipifyIsSoftwareResource(resource) && hipifyHasTextureUnits()) {
    status = hipCreateTextureObject(texture, resource, sampler, view);
    if (view || !hipifyIsRefused(status)) return status;
  }
  if (view || sampler->sRGB) return hipErrorNotSupported;
  if (!hipifyDescribeImage(&image, resource)) return hipErrorInvalidValue;
#pragma push_macro("f") /* Programs may define this member's name. */
#undef f
  const int is_float = image.format.f == hipChannelFormatKindFloat, is_normalized = sampler->readMode == hipReadModeNormalizedFloat;
#pragma pop_macro("f")
  if (!is_float && (is_normalized ? image.format.x == 32 : sampler->filterMode == hipFilterModeLinear && resource->resType != hipResourceTypeLinear))
    return hipErrorInvalidValue;
  if (!image.data) {
    image.sampler.readMode = sampler->readMode;
    image.sampler.addressMode[0] = image.sampler.addressMode[1] = image.sampler.addressMode[2] = hipAddressModeClamp;
    if ((status = hipCreateTextureObject(&image.texels, resource, &image.sampler, NULL)) != hipSuccess) return status;
  }
  image.sampler = *sampler;
  if ((status = hipifyUploadImage(&handle, &image)) == hipSuccess) *texture = (hipTextureObject_t)handle;
  return status;
}

static inline hipError_t hipifyDestroyTextureObject(hipTextureObject_t texture) {
  hipifyImage image;
  if (!HIPIFY_IS_SOFTWARE_IMAGE(texture)) return texture ? hipDestroyTextureObject(texture) : hipSuccess;
  hipError_t status = hipifyDownloadImage(&image, (uintptr_t)texture);
  if (status == hipSuccess && image.texels) status = hipDestroyTextureObject(image.texels);
  return status == hipSuccess ? hipFree((void *)((uintptr_t)texture - 1)) : status;
}

#define HIPIFY_IMAGE_GETTER(name, Description, field)                                            \
  static inline hipError_t hipify##name(struct Description *description, hipTextureObject_t texture) { \
    hipifyImage image;                                                                           \
    if (!HIPIFY_IS_SOFTWARE_IMAGE(texture)) return hip##name(description, texture);              \
    const hipError_t status = description ? hipifyDownloadImage(&image, (uintptr_t)texture) : hipErrorInvalidValue; \
    if (status == hipSuccess) *description = image.field;                                        \
    return status;                                                                               \
  }
HIPIFY_IMAGE_GETTER(GetTextureObjectResourceDesc, hipResourceDesc, resource)
#ifndef __HIP_PLATFORM_NVIDIA__
HIPIFY_IMAGE_GETTER(GetTextureObjectTextureDesc, hipTextureDesc, sampler)
#endif
#undef HIPIFY_IMAGE_GETTER

static inline hipError_t hipifyCreateSurfaceObject(hipSurfaceObject_t *surface, const struct hipResourceDesc *resource) {
  hipifyImage image;
  uintptr_t handle;
  if (!surface || !resource) return hipErrorInvalidValue;
  if (!hipifyIsSoftwareResource(resource)) return hipCreateSurfaceObject(surface, resource);
  const hipError_t status = hipifyDescribeImage(&image, resource) ? hipifyUploadImage(&handle, &image) : hipErrorInvalidValue;
  if (status == hipSuccess) *surface = (hipSurfaceObject_t)handle;
  return status;
}

static inline hipError_t hipifyDestroySurfaceObject(hipSurfaceObject_t surface) {
  if (HIPIFY_IS_SOFTWARE_IMAGE(surface)) return hipFree((void *)((uintptr_t)surface - 1));
  return surface ? hipDestroySurfaceObject(surface) : hipSuccess;
}

#endif
