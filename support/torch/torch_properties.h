// PyTorch's device queries, reporting the warp of 32 lanes that translated kernels use.
#ifndef HIPIFY_TORCH_PROPERTIES_H
#define HIPIFY_TORCH_PROPERTIES_H

#include <map>
#include <mutex>
#include <stdexcept>

#include "device_properties.h"

namespace hipify {
namespace aten {

inline int get_warp_size() { return 32; }

// Returns cached properties. As in PyTorch, a `device` of -1 is the current device, and a failure throws.
inline hipDeviceProp_t* get_device_properties(int device = -1) {
  static std::mutex mutex;
  static std::map<int, hipDeviceProp_t> cache;
  hipError_t status = device == -1 ? hipGetDevice(&device) : hipSuccess;
  const std::lock_guard<std::mutex> lock(mutex);
  if (status == hipSuccess && cache.count(device) == 0) {
    hipDeviceProp_t properties;
    status = hipifyGetDeviceProperties(&properties, device);
    if (status == hipSuccess) cache[device] = properties;
  }
  if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
  return &cache[device];
}

}  // namespace aten
}  // namespace hipify

#endif
