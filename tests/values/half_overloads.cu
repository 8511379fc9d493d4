// Calls that CUDA overloads for half and bfloat16, and for host and device code. Only compiled.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

__host__ __device__ __half on_both(int count, double scale) { return __hmax(__int2half_rn(count), __double2half(scale)); }

template <class Pair> __device__ void combine(Pair *pairs) {
  pairs[0] = __hfma2(pairs[1], __hequ2(pairs[2], pairs[3]), __hmul2_rn(pairs[4], pairs[5]));
  if (pairs[0] <= pairs[1] && pairs[0].x >= pairs[1].y) pairs[1] = __hfma2_relu(pairs[1], pairs[2], __hmax2(pairs[3], pairs[4]));
  pairs[2].x = __hmin(__hadd_sat(pairs[2].x, pairs[2].y), 0.5f);
}

__global__ void on_device(__half2 *halves, __nv_bfloat162 *pairs, unsigned char *bytes) {
  combine(halves);
  combine(pairs);
  halves[0].x = on_both(__half2int_rn(halves[1].x), __bfloat162ll_rd(pairs[1].x));
  bytes[0] = __nv_cvt_float_to_fp8(__low2float(halves[2]), __NV_SATFINITE, __NV_E4M3);
}
