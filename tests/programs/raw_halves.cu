// The members of the raw half types are bit patterns.
#include <cuda_fp16.h>

#include <cstdio>

__global__ void convert(float *values, unsigned short bits) {
  const __half_raw one{0x3c00};
  __half2_raw pair = __floats2half2_rn(2, 3);
  half2 doubled;
  doubled = {half(pair.x != 0), __high2half(pair)};
  pair = __hadd2(doubled, half2(half(1), half(0)));
  const unsigned short low = pair.x;
  pair.y = pair.y | 0x8000;
  values[0] = __half(one), values[1] = low, values[2] = __high2float(pair), values[3] = __half(__half_raw{bits});
}

int main() {
  float *values;
  cudaMallocManaged(&values, 4 * sizeof(float));
  convert<<<1, 1>>>(values, 0x4400);
  cudaDeviceSynchronize();
  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
}
