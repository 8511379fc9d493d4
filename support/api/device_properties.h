/* Device queries that report CUDA's warp of 32 lanes, which is the warp that translated kernels use.
 * With the wavefront's 64, the host would size grids and per-warp buffers for half as many warps.
 * This header is also valid C. */
#ifndef HIPIFY_DEVICE_PROPERTIES_H
#define HIPIFY_DEVICE_PROPERTIES_H

#include <hip/hip_runtime_api.h>

static inline hipError_t hipifyGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  const hipError_t status = hipGetDeviceProperties(properties, ordinal);
  if (status == hipSuccess) properties->warpSize = 32;
  return status;
}

static inline hipError_t hipifyDeviceGetAttribute(int* answer, hipDeviceAttribute_t attribute, int ordinal) {
  const hipError_t status = hipDeviceGetAttribute(answer, attribute, ordinal);
  if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *answer = 32;
  return status;
}

#endif
