// The fp8 classes, comparisons of bfloat16 pairs, and conversions that HIP rounds twice.
// targets: gfx90a gfx942 rocm7:gfx942
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp8.h>

const int thread_count = 256, result_count = 8;

template <class Fp8, class Fp8x2, class Fp8x4> __global__ void convert(unsigned *results) {
  unsigned *result = results + threadIdx.x * result_count;
  Fp8 value;
  value.__x = threadIdx.x;
  const float widened = static_cast<float>(value), finite = widened == widened ? widened : 1e-30f;
  result[0] = __float_as_uint(finite);
  result[1] = static_cast<int>(value) + static_cast<bool>(value);
  result[2] = static_cast<unsigned char>(value) | static_cast<unsigned char>(static_cast<signed char>(value)) << 8;
  result[3] = Fp8(finite * 1.07f).__x | Fp8(finite * 0.3).__x << 8 | Fp8(int(threadIdx.x) * 3 - 200).__x << 16;
  result[4] = Fp8(__float2half(finite)).__x | Fp8(__float2bfloat16(finite * 0.6f)).__x << 8;
  const Fp8x2 pair(make_float2(finite, finite / 4096));
  result[5] = pair.__x + __float_as_uint(static_cast<float2>(pair).y);
  const Fp8x4 quad(make_float4(finite, -finite, finite * 3, 0.1f));
  result[6] = quad.__x;
  result[7] = __float_as_uint(static_cast<float4>(quad).z);
}

__global__ void compare_and_round(unsigned *results) {
  unsigned *result = results + threadIdx.x * result_count;
  const int index = threadIdx.x;
  const __nv_bfloat162 left = __floats2bfloat162_rn(index & 3, index >> 2 & 3);
  const __nv_bfloat162 right = __floats2bfloat162_rn(index >> 4 & 3, index >> 6);
  result[0] = left < right;
  result[1] = left <= right;
  result[2] = left > right;
  result[3] = left >= right;
  result[4] = left != right;
  result[5] = __bfloat16_as_ushort(__int2bfloat16_rn(16842752 - 128 + index));
  result[6] = __bfloat16_as_ushort(__ull2bfloat16_rn((257ull << 40) + index));
  result[7] = __bfloat16_as_ushort(__uint2bfloat16_rn(0x80800000u + index));
}

void print_checksums(const char *name, const unsigned *results) {
  cudaDeviceSynchronize();
  printf("%s", name);
  for (int column = 0; column < result_count; ++column) {
    unsigned checksum = 0;
    for (int row = 0; row < thread_count; ++row) checksum = checksum * 31 + results[row * result_count + column] % 65521;
    printf(" %08x", checksum);
  }
  printf("\n");
}

int main() {
  unsigned *results;
  cudaMallocManaged(&results, thread_count * result_count * sizeof(unsigned));
  convert<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3><<<1, thread_count>>>(results);
  print_checksums("e4m3", results);
  convert<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2><<<1, thread_count>>>(results);
  print_checksums("e5m2", results);
  compare_and_round<<<1, thread_count>>>(results);
  print_checksums("bfloat16", results);
}
