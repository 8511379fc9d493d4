/* Runtime calls that are hints in CUDA, or that have another form in HIP, and whose HIP namesakes always fail. */
#ifndef HIPIFY_API_RUNTIME_H
#define HIPIFY_API_RUNTIME_H

#include <hip/hip_runtime_api.h>

/* As in CUDA when no profiler is attached. */
static inline hipError_t hipifyProfilerStart(void) { return hipSuccess; }
static inline hipError_t hipifyProfilerStop(void) { return hipSuccess; }

/* The limits that HIP lacks. Its printf has no buffer of a fixed size, and the L2 cache takes no hints, so those values
   are only stored. device_launch.h reads the launch count. */
#define hipifyLimitDevRuntimeSyncDepth ((enum hipLimit_t)3)
#define hipifyLimitDevRuntimePendingLaunchCount ((enum hipLimit_t)4)
#define hipifyLimitMaxL2FetchGranularity ((enum hipLimit_t)5)
#define hipifyLimitPersistingL2CacheSize ((enum hipLimit_t)6)

/* All files share these. */
#ifdef _WIN32
#define HIPIFY_SHARED __declspec(selectany)
#else
#define HIPIFY_SHARED __attribute__((weak))
#endif
HIPIFY_SHARED size_t hipifyLimits[7] = {0, 1 << 20, 0, 2, 2048, 64, 0};
#define hipifyPendingLaunchCount hipifyLimits[4]

static inline int hipifyIsStoredLimit(enum hipLimit_t limit) {
  return limit == hipLimitPrintfFifoSize || ((int)limit >= 3 && (int)limit <= 6);
}

static inline hipError_t hipifyDeviceSetLimit(enum hipLimit_t limit, size_t value) {
  if (!hipifyIsStoredLimit(limit)) return hipDeviceSetLimit(limit, value);
  hipifyLimits[limit] = value;
  return hipSuccess;
}

static inline hipError_t hipifyDeviceGetLimit(size_t *value, enum hipLimit_t limit) {
  if (!hipifyIsStoredLimit(limit) || !value) return hipDeviceGetLimit(value, limit);
  *value = hipifyLimits[limit];
  return hipSuccess;
}

static inline hipError_t hipifyCtxResetPersistingL2Cache(void) { return hipSuccess; }

/* The access policy window is a hint for the L2 cache. */
static inline hipError_t hipifyStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute, const hipLaunchAttributeValue *value) {
  if (!value) return hipErrorInvalidValue;
  if (attribute == hipLaunchAttributeAccessPolicyWindow) return hipSuccess;
#if HIP_VERSION >= 70100000
  return hipStreamSetAttribute(stream, attribute, value);
#else
  return (void)stream, hipErrorNotSupported;
#endif
}

/* The flags only promise that a mapping is not read or not written. */
static inline hipError_t hipifyGraphicsResourceSetMapFlags(hipGraphicsResource_t resource, unsigned flags) {
  return !resource ? hipErrorInvalidHandle : flags > 2 ? hipErrorInvalidValue : hipSuccess;
}

/* An AMD GPU has no exclusive compute mode, so the first device of the list is always available. */
static inline hipError_t hipifySetValidDevices(int *devices, int device_count) {
  if (device_count == 0) return hipSuccess;
  return devices && device_count > 0 ? hipSetDevice(devices[0]) : hipErrorInvalidValue;
}

#endif
