/* The device attributes for which hipDeviceGetAttribute always fails. They are read from hipDeviceProp_t. */
#ifndef HIPIFY_API_ATTRIBUTE_H
#define HIPIFY_API_ATTRIBUTE_H

#include <hip/hip_runtime_api.h>
#include <stddef.h>

/* An attribute's value is this base, which is above HIP's own, plus the offset of its field. */
#define HIPIFY_FIELD_ATTRIBUTE_BASE 28000
#define HIPIFY_FIELD_ATTRIBUTE(field) ((hipDeviceAttribute_t)(HIPIFY_FIELD_ATTRIBUTE_BASE + offsetof(hipDeviceProp_t, field)))

#define hipifyDeviceAttributeMaxSurface1DLayeredWidth HIPIFY_FIELD_ATTRIBUTE(maxSurface1DLayered[0])
#define hipifyDeviceAttributeMaxSurface2DHeight HIPIFY_FIELD_ATTRIBUTE(maxSurface2D[1])
#define hipifyDeviceAttributeMaxSurface2DLayeredHeight HIPIFY_FIELD_ATTRIBUTE(maxSurface2DLayered[1])
#define hipifyDeviceAttributeMaxSurface2DLayeredWidth HIPIFY_FIELD_ATTRIBUTE(maxSurface2DLayered[0])
#define hipifyDeviceAttributeMaxSurface2DWidth HIPIFY_FIELD_ATTRIBUTE(maxSurface2D[0])
#define hipifyDeviceAttributeMaxSurface3DDepth HIPIFY_FIELD_ATTRIBUTE(maxSurface3D[2])
#define hipifyDeviceAttributeMaxSurface3DHeight HIPIFY_FIELD_ATTRIBUTE(maxSurface3D[1])
#define hipifyDeviceAttributeMaxSurface3DWidth HIPIFY_FIELD_ATTRIBUTE(maxSurface3D[0])
#define hipifyDeviceAttributeMaxSurfaceCubemap HIPIFY_FIELD_ATTRIBUTE(maxSurfaceCubemap)
#define hipifyDeviceAttributeMaxSurfaceCubemapLayeredWidth HIPIFY_FIELD_ATTRIBUTE(maxSurfaceCubemapLayered[0])
#define hipifyDeviceAttributeMaxTexture1DLayeredWidth HIPIFY_FIELD_ATTRIBUTE(maxTexture1DLayered[0])
#define hipifyDeviceAttributeMaxTexture2DGatherHeight HIPIFY_FIELD_ATTRIBUTE(maxTexture2DGather[1])
#define hipifyDeviceAttributeMaxTexture2DGatherWidth HIPIFY_FIELD_ATTRIBUTE(maxTexture2DGather[0])
#define hipifyDeviceAttributeMaxTexture2DLayeredHeight HIPIFY_FIELD_ATTRIBUTE(maxTexture2DLayered[1])
#define hipifyDeviceAttributeMaxTexture2DLayeredWidth HIPIFY_FIELD_ATTRIBUTE(maxTexture2DLayered[0])
#define hipifyDeviceAttributeMaxTexture2DLinearHeight HIPIFY_FIELD_ATTRIBUTE(maxTexture2DLinear[1])
#define hipifyDeviceAttributeMaxTexture2DLinearPitch HIPIFY_FIELD_ATTRIBUTE(maxTexture2DLinear[2])
#define hipifyDeviceAttributeMaxTexture2DLinearWidth HIPIFY_FIELD_ATTRIBUTE(maxTexture2DLinear[0])
#define hipifyDeviceAttributeMaxTexture2DMipmapHeight HIPIFY_FIELD_ATTRIBUTE(maxTexture2DMipmap[1])
#define hipifyDeviceAttributeMaxTexture2DMipmapWidth HIPIFY_FIELD_ATTRIBUTE(maxTexture2DMipmap[0])
#define hipifyDeviceAttributeMaxTexture3DAltDepth HIPIFY_FIELD_ATTRIBUTE(maxTexture3DAlt[2])
#define hipifyDeviceAttributeMaxTexture3DAltHeight HIPIFY_FIELD_ATTRIBUTE(maxTexture3DAlt[1])
#define hipifyDeviceAttributeMaxTexture3DAltWidth HIPIFY_FIELD_ATTRIBUTE(maxTexture3DAlt[0])
#define hipifyDeviceAttributeMaxTextureCubemapLayeredWidth HIPIFY_FIELD_ATTRIBUTE(maxTextureCubemapLayered[0])
#define hipifyDeviceAttributeSingleToDoublePrecisionPerfRatio HIPIFY_FIELD_ATTRIBUTE(singleToDoublePrecisionPerfRatio)
#define hipifyDeviceAttributeTccDriver HIPIFY_FIELD_ATTRIBUTE(tccDriver)
#define hipifyDeviceAttributeMaxSurface1DLayeredLayers HIPIFY_FIELD_ATTRIBUTE(maxSurface1DLayered[1])
#define hipifyDeviceAttributeMaxSurface2DLayeredLayers HIPIFY_FIELD_ATTRIBUTE(maxSurface2DLayered[2])
#define hipifyDeviceAttributeMaxSurfaceCubemapLayeredLayers HIPIFY_FIELD_ATTRIBUTE(maxSurfaceCubemapLayered[1])
#define hipifyDeviceAttributeMaxTexture1DLayeredLayers HIPIFY_FIELD_ATTRIBUTE(maxTexture1DLayered[1])
#define hipifyDeviceAttributeMaxTexture2DLayeredLayers HIPIFY_FIELD_ATTRIBUTE(maxTexture2DLayered[2])
#define hipifyDeviceAttributeMaxTextureCubemapLayeredLayers HIPIFY_FIELD_ATTRIBUTE(maxTextureCubemapLayered[1])
#define hipifyDeviceAttributeMaxPersistingL2CacheSize HIPIFY_FIELD_ATTRIBUTE(persistingL2CacheMaxSize)
#define hipifyDeviceAttributeMaxAccessPolicyWindowSize HIPIFY_FIELD_ATTRIBUTE(accessPolicyMaxWindowSize)

/* Features that no AMD GPU has in HIP, so their attributes are 0. */
#define hipifyDeviceAttributeMulticastSupported ((hipDeviceAttribute_t)(HIPIFY_FIELD_ATTRIBUTE_BASE - 1))
#define hipifyDeviceAttributeFabricHandlesSupported ((hipDeviceAttribute_t)(HIPIFY_FIELD_ATTRIBUTE_BASE - 2))
#define hipifyDeviceAttributeWin32HandlesSupported ((hipDeviceAttribute_t)(HIPIFY_FIELD_ATTRIBUTE_BASE - 3))
#define hipifyDeviceAttributeCompressionSupported ((hipDeviceAttribute_t)(HIPIFY_FIELD_ATTRIBUTE_BASE - 4))

static inline hipError_t hipifyGetFieldAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  const size_t offset = (size_t)attribute - HIPIFY_FIELD_ATTRIBUTE_BASE;
  if (value && offset >= (size_t)-4) return *value = 0, hipSuccess;
  if (!value || offset > sizeof(hipDeviceProp_t) - sizeof(int)) return hipDeviceGetAttribute(value, attribute, device);
  hipDeviceProp_t properties;
  const hipError_t status = hipGetDeviceProperties(&properties, device);
  if (status == hipSuccess) *value = *(const int *)((const char *)&properties + offset);
  return status;
}

/* An attribute often reaches the call through a helper in another header, so every later call is redirected. */
#define hipDeviceGetAttribute hipifyGetFieldAttribute

#endif
