#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include "launch.h"

struct __align__(64) Aligned {};
static_assert(alignof(Aligned) == 64, "a host compiler must know __align__");

int main() {
  float *values;
  // HIP deprecates the first call, and its results are [[nodiscard]]. Neither may be an error under -Werror.
  cudaProfilerStart();
  cudaMalloc(&values, 32 * sizeof(float));
  return launch(values);
}
