/* The context calls that HIP lacks, and those whose HIP forms do nothing or leave the current device unchanged. */
#ifndef HIPIFY_API_CONTEXT_H
#define HIPIFY_API_CONTEXT_H

#include <hip/hip_runtime_api.h>

typedef struct hipifyCtxCreateParams {
  void *execAffinityParams;
  int numExecAffinityParams;
  void *cigParams;
} hipifyCtxCreateParams;

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
static inline hipError_t hipifyCtxCreateCurrent(hipCtx_t *context, unsigned int flags, hipDevice_t device) {
  const hipError_t status = hipCtxCreate(context, flags, device);
  return status == hipSuccess ? hipCtxSetCurrent(*context) : status;
}

/* Makes the device of the top context current, if the stack has one. Only a push does that in HIP. */
static inline hipError_t hipifyActivateTopContext(void) {
  const hipError_t earlier_error = hipPeekAtLastError();
  hipCtx_t context;
  if (hipCtxPopCurrent(&context) == hipSuccess) return hipCtxPushCurrent(context);
  if (earlier_error == hipSuccess) (void)hipGetLastError();
  return hipSuccess;
}

static inline hipError_t hipifyCtxPopCurrent(hipCtx_t *context) {
  const hipError_t status = hipCtxPopCurrent(context);
  return status == hipSuccess ? hipifyActivateTopContext() : status;
}

static inline hipError_t hipifyCtxDestroy(hipCtx_t context) {
  hipCtx_t current = NULL;
  hipError_t status = hipCtxGetCurrent(&current);
  if (status == hipSuccess) status = hipCtxDestroy(context);
  return status == hipSuccess && context == current ? hipifyActivateTopContext() : status;
}

static inline hipError_t hipifyGetContextDevice(hipCtx_t context, int *device) {
  int device_count = 0;
  hipError_t status = hipGetDeviceCount(&device_count);
  for (*device = 0; status == hipSuccess && *device < device_count; ++*device) {
    hipCtx_t primary;
    status = hipDevicePrimaryCtxRetain(&primary, *device);
    if (status == hipSuccess) status = hipDevicePrimaryCtxRelease(*device);
    if (status == hipSuccess && primary == context) return hipSuccess;
  }
  return status == hipSuccess ? hipErrorInvalidContext : status;
}

static inline hipError_t hipifyCtxEnablePeerAccess(hipCtx_t peer, unsigned int flags) {
  int device;
  const hipError_t status = hipifyGetContextDevice(peer, &device);
  return status == hipSuccess ? hipDeviceEnablePeerAccess(device, flags) : status;
}

static inline hipError_t hipifyCtxDisablePeerAccess(hipCtx_t peer) {
  int device;
  const hipError_t status = hipifyGetContextDevice(peer, &device);
  return status == hipSuccess ? hipDeviceDisablePeerAccess(device) : status;
}

/* Sets the flags of `device`, or resets it if `flags` is NULL. The current device stays. */
static inline hipError_t hipifyConfigureDevice(hipDevice_t device, const unsigned int *flags) {
  int current;
  hipError_t status = hipGetDevice(&current);
  if (status == hipSuccess) status = hipSetDevice(device);
  if (status != hipSuccess) return status;
  status = flags ? hipSetDeviceFlags(*flags) : hipDeviceReset();
  const hipError_t restore_status = hipSetDevice(current);
  return status == hipSuccess ? restore_status : status;
}

static inline hipError_t hipifyDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned int flags) {
  return hipifyConfigureDevice(device, &flags);
}

static inline hipError_t hipifyDevicePrimaryCtxReset(hipDevice_t device) { return hipifyConfigureDevice(device, NULL); }

static inline hipError_t hipifyCtxCreate(hipCtx_t *context, const hipifyCtxCreateParams *params,
                                         unsigned int flags, hipDevice_t device) {
  if (params && (params->numExecAffinityParams || params->cigParams)) return hipErrorNotSupported;
  return hipifyCtxCreateCurrent(context, flags, device);
}

/* On AMD a device has one context, whichever call made it. */
static inline hipError_t hipifyStreamGetCtx(hipStream_t stream, hipCtx_t *context) {
  hipDevice_t device;
  hipError_t status = hipStreamGetDevice(stream, &device);
  if (status == hipSuccess) status = hipDevicePrimaryCtxRetain(context, device);
  return status == hipSuccess ? hipDevicePrimaryCtxRelease(device) : status;
}
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif
