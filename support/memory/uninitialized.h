// Storage for a __shared__ variable whose constructor and destructor do not run, as in CUDA.
#ifndef HIPIFY_UNINITIALIZED_H
#define HIPIFY_UNINITIALIZED_H

#include <hip/hip_runtime.h>

namespace hipify {

template <class Value> union uninitialized {
  Value value;
  __host__ __device__ uninitialized() {}
  __host__ __device__ ~uninitialized() {}
};

}  // namespace hipify

#endif
