// A programmatic dependent launch through cudaLaunchKernelEx, whose arguments need conversions.
#include <cstdio>

__global__ void scale_and_add(float *values, float factor, const long long addend) {
  extern __shared__ float copies[];
  cudaGridDependencySynchronize();
  copies[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = copies[blockDim.x - 1 - threadIdx.x] * factor + addend + threadIdx.x;
  cudaTriggerProgrammaticLaunchCompletion();
}

int main() {
  float *values, results[64];
  cudaMalloc(&values, sizeof results);
  cudaMemset(values, 0, sizeof results);
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {dim3(1), dim3(64), sizeof results, nullptr, &attribute, 1};
  for (int step = 1; step <= 3; ++step) printf("status %d\n", int(cudaLaunchKernelEx(&config, scale_and_add, values, step, -step)));
  cudaMemcpy(results, values, sizeof results, cudaMemcpyDeviceToHost);
  printf("%g %g %g\n", results[0], results[17], results[63]);
}
