// cudaLaunchKernelEx with its attributes, and programmatic dependent launch as ordinary stream order.
//
// A dependent kernel starts after its predecessor has finished, which is one of the timings that CUDA allows.
#ifndef HIPIFY_LAUNCH_CONFIG_H
#define HIPIFY_LAUNCH_CONFIG_H

#include <hip/hip_runtime.h>

// CUDA's number, which no attribute of HIP has.
#define HIPIFY_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION 6

// Only `cooperative` affects the launch. The other attributes are scheduling and cache hints.
typedef struct hipifyLaunchAttribute {
  int id;
  union {
    hipAccessPolicyWindow accessPolicyWindow;
    int cooperative, priority, programmaticStreamSerializationAllowed, syncPolicy, memSyncDomain;
    struct {
      unsigned char default_, remote;
    } memSyncDomainMap;
  } val;
} hipifyLaunchAttribute;

typedef struct hipifyLaunchConfig {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  hipifyLaunchAttribute* attrs;
  unsigned numAttrs;
} hipifyLaunchConfig;

static inline hipError_t hipifyLaunchKernelExC(const hipifyLaunchConfig* config, const void* kernel, void** arguments) {
  for (unsigned index = 0; index < config->numAttrs; ++index)
    if (config->attrs[index].id == hipLaunchAttributeCooperative && config->attrs[index].val.cooperative)
      return hipLaunchCooperativeKernel(kernel, config->gridDim, config->blockDim, arguments,
                                        (unsigned)config->dynamicSmemBytes, config->stream);
  return hipLaunchKernel(kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
}

#ifdef __cplusplus
template <class... Parameters, class... Arguments>
inline hipError_t hipifyLaunchKernelEx(const hipifyLaunchConfig* config, void (*kernel)(Parameters...), Arguments&&... arguments) {
  const auto launch_converted = [&](Parameters... values) {
    void* addresses[] = {const_cast<void*>(static_cast<const volatile void*>(&values))..., nullptr};
    return hipifyLaunchKernelExC(config, reinterpret_cast<const void*>(kernel), addresses);
  };
  return launch_converted(static_cast<Arguments&&>(arguments)...);
}
#endif

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)
template <int = 0> __device__ inline void cudaGridDependencySynchronize() {}
template <int = 0> __device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
#endif

#endif
