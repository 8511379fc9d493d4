// Calls that succeed in CUDA and whose HIP namesakes fail or have no effect.
// targets: gfx90a
#include <cstdio>
#include <cuda_profiler_api.h>

__global__ void update(unsigned *counters, int *lowest) {
  atomicMin(lowest, 40 - threadIdx.x);
  atomicInc(&counters[0], 10);
  atomicOr(counters + 1, 1u << threadIdx.x % 7);
}

__global__ void approximate(float *values) {
  values[0] = __fdividef(values[0], values[1]);
  values[2] = __powf(values[2], values[3]);
}

int main() {
  printf("profiler %d %d\n", cudaProfilerStart(), cudaProfilerStop());
  int devices[] = {0}, is_tcc = -1;
  printf("devices %d\n", cudaSetValidDevices(devices, 1));
  const cudaLimit limit = cudaLimitPrintfFifoSize;
  size_t buffer_bytes = 0;
  printf("set limit %d\n", cudaDeviceSetLimit(limit, 64 << 20));
  cudaDeviceGetLimit(&buffer_bytes, limit);
  cudaDeviceGetAttribute(&is_tcc, cudaDevAttrTccDriver, 0);
  printf("limit %zu, TCC %d\n", buffer_bytes, is_tcc);

  unsigned *counters;
  int *lowest;
  float *values;
  cudaMallocManaged(&counters, 2 * sizeof(unsigned));
  cudaMallocManaged((void **)&lowest, sizeof(int));
  cudaMallocManaged(&values, 4 * sizeof(float));
  counters[0] = counters[1] = *lowest = 0;
  values[0] = 3e-38f, values[1] = 1e-39f, values[2] = 2.5f, values[3] = 3.5f;
  update<<<1, 64>>>(counters, lowest);
  approximate<<<1, 1>>>(values);
  cudaDeviceSynchronize();
  printf("atomics %d %u %u\n", *lowest, counters[0], counters[1]);
  printf("approximations %.3f %.3f\n", values[0], values[2]);
}
