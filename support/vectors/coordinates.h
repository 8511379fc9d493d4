// In CUDA, threadIdx, uint3 and dim3 convert to one another. In HIP they do not.
#ifndef HIPIFY_COORDINATES_H
#define HIPIFY_COORDINATES_H

#include <hip/hip_runtime.h>

namespace hipify {

struct Coordinates {
  unsigned x, y, z;
  __host__ __device__ operator uint3() const { return make_uint3(x, y, z); }
  __host__ __device__ operator dim3() const { return dim3(x, y, z); }
};

template <class Triple> __host__ __device__ inline Coordinates coordinates(const Triple& triple) {
  return {triple.x, triple.y, triple.z};
}

}  // namespace hipify

#endif
