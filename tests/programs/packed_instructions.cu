// The intrinsics whose device code uses AMD's conversions and packed instructions, on edge cases and mixed bits.
// targets: gfx90a gfx1100 rocm7:gfx942
#include <cstdio>
#include <cstring>
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

const int thread_count = 256, block_count = 4;

// The first blocks combine these as the halves of a word. They are also the upper halves of notable floats.
__constant__ unsigned short edge_cases[16] = {0x0000, 0x8000, 0x0001, 0x8001, 0x3c00, 0xbc01, 0x7bff, 0xfbff,
                                              0x7c00, 0xfc00, 0x7e00, 0xffff, 0x7f80, 0xff80, 0x4f00, 0x3380};

__device__ unsigned get_input(unsigned salt) {
  const unsigned index = blockIdx.x * thread_count + threadIdx.x;
  if (blockIdx.x >= 2) return (index + salt * 977) * 2654435761u >> salt ^ index * 40503u << 13;
  const unsigned high = edge_cases[threadIdx.x >> 4 * salt & 15];
  return high << 16 | (blockIdx.x == 0 ? 0 : edge_cases[threadIdx.x >> 4 * !salt & 15]);
}

template <class To, class From> __device__ To convert_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// The sign and payload of an arithmetic NaN differ between the vendors.
__device__ unsigned get_bits(__half value) {
  const unsigned bits = __half_as_ushort(value);
  return (bits & 0x7fff) > 0x7c00 ? 0x7fff : bits;
}
__device__ unsigned get_bits(__half2 pair) { return get_bits(__low2half(pair)) | get_bits(__high2half(pair)) << 16; }

#define OPERATIONS(form)                                                                                       \
  form(__float2int_rn(real)) form(__float2uint_rd(real)) form(__half2short_ru(__high2half(left)))              \
  form(__half2ushort_rz(__high2half(left))) form(__half_as_ushort(__float2half_rz(real)))                      \
  form(__half_as_ushort(__float2half_ru(real))) form(__half_as_ushort(__float2half_rd(real)))                  \
  form(get_bits(__hmax2(left, right))) form(get_bits(__hmin2(left, right))) form(get_bits(__hmul2_rn(left, right))) \
  form(get_bits(__hsub_rn(__high2half(left), __high2half(right)))) form(get_bits(__hadd2_sat(left, right)))    \
  form(get_bits(__hfma2_relu(left, right, left))) form(__vsads4(first, second)) form(__vsadu2(first, second))  \
  form(__vadd4(first, second)) form(__vsub2(first, second)) form(__vsubss2(first, second))                     \
  form(__vaddus2(first, second)) form(__vmaxs2(first, second)) form(__vminu2(first, second))

__global__ void evaluate(unsigned *checksums) {
  const unsigned first = get_input(0), second = get_input(1), weight = 2 * (blockIdx.x * thread_count + threadIdx.x) + 1;
  const float real = __uint_as_float(first);
  const __half2 left = convert_bits<__half2>(first), right = convert_bits<__half2>(second);
#define ACCUMULATE(expression) atomicAdd(checksums++, unsigned(expression) % 1000003 * weight);
  OPERATIONS(ACCUMULATE)
}

__global__ void update(const int4 *input, int *results, __half2 *half_sum, __nv_bfloat162 *bfloat_sum) {
  __shared__ int4 staged[64];
  __shared__ float shared_sum;
  shared_sum = 0;
  __pipeline_memcpy_async(&staged[threadIdx.x], &input[threadIdx.x % 4], sizeof(int4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  const int item = staged[63 - threadIdx.x].y % 1000;
  cuda::atomic_ref<float, cuda::thread_scope_block>(shared_sum).fetch_add(item, cuda::memory_order_acq_rel);
  cuda::atomic_ref<int, cuda::thread_scope_device>(results[0]).fetch_max(item, cuda::memory_order_release);
  atomicAdd(half_sum, __floats2half2_rn(1, 0x1p-24f));
  atomicAdd(bfloat_sum, __floats2bfloat162_rn(2, -1));
  __syncthreads();
  results[1] = shared_sum;
}

int main() {
  unsigned *checksums;
  cudaMallocManaged(&checksums, 64 * sizeof(unsigned));
  memset(checksums, 0, 64 * sizeof(unsigned));
  evaluate<<<block_count, thread_count>>>(checksums);
  unsigned *results = checksums + 60;
  update<<<1, 64>>>((int4 *)checksums, (int *)results, (__half2 *)(results + 2), (__nv_bfloat162 *)(results + 3));
  cudaDeviceSynchronize();
  int index = 0;
#define PRINT(expression) printf("%d: %08x\n", index, checksums[index]), ++index;
  OPERATIONS(PRINT)
  printf("atomics %d %d %08x %08x\n", results[0], results[1], results[2], results[3]);
}
