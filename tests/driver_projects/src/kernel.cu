#include "launch.h"

__device__ float sum_warp(float value);

#ifndef SEPARATE_COMPILATION
#include "sum_warp.cu"
#endif

__global__ void kernel(float *values) { values[threadIdx.x] = sum_warp(values[threadIdx.x]); }

extern "C" int launch(float *values) {
  kernel<<<1, 32>>>(values);
  return cudaDeviceSynchronize();
}
