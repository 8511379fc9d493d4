/* Managed-memory calls that take a location struct where HIP takes a device number. */
#ifndef HIPIFY_API_MEM_LOCATION_H
#define HIPIFY_API_MEM_LOCATION_H

#include <hip/hip_runtime_api.h>

/* The value of hipMemLocationTypeHost, which came with ROCm 7.1. */
#define HIPIFY_MEM_LOCATION_TYPE_HOST ((hipMemLocationType)2)

static inline int hipifyLocationDevice(hipMemLocation location) {
  if (location.type == hipMemLocationTypeDevice) return location.id;
  return (int)location.type < 2 ? hipInvalidDeviceId : hipCpuDeviceId;
}

static inline hipError_t hipifyMemAdvise(const void *memory, size_t bytes, hipMemoryAdvise advice,
                                         hipMemLocation location) {
  return hipMemAdvise(memory, bytes, advice, hipifyLocationDevice(location));
}

static inline hipError_t hipifyMemPrefetchAsync(const void *memory, size_t bytes,
                                                hipMemLocation location, unsigned int flags,
                                                hipStream_t stream) {
  if (flags) return hipErrorInvalidValue;
  return hipMemPrefetchAsync(memory, bytes, hipifyLocationDevice(location), stream);
}

#ifdef __cplusplus
static inline hipError_t hipifyMemPrefetchAsync(const void *memory, size_t bytes,
                                                hipMemLocation location, unsigned int flags) {
  return hipifyMemPrefetchAsync(memory, bytes, location, flags, nullptr);
}

/* A program may use the older forms beside the newer ones. */
static inline hipError_t hipifyMemAdvise(const void *memory, size_t bytes, hipMemoryAdvise advice,
                                         int device) {
  return hipMemAdvise(memory, bytes, advice, device);
}

static inline hipError_t hipifyMemPrefetchAsync(const void *memory, size_t bytes, int device,
                                                hipStream_t stream = nullptr) {
  return hipMemPrefetchAsync(memory, bytes, device, stream);
}
#endif

#endif
