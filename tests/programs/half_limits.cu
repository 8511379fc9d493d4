// cuda::std::numeric_limits of half and bfloat16, which CUDA 12.9 added.
// targets: gfx90a
#include <cstdio>
#include <cstring>
#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class Real> void print_limits(const char *name) {
  using Limits = cuda::std::numeric_limits<Real>;
  const Real values[] = {Limits::min(),      Limits::max(),       Limits::lowest(),        Limits::epsilon(),
                         Limits::infinity(), Limits::quiet_NaN(), Limits::signaling_NaN(), Limits::denorm_min(),
                         Limits::round_error()};
  unsigned short bits[9];
  memcpy(bits, values, sizeof bits);
  printf("%s", name);
  for (unsigned short word : bits) printf(" %04x", word);
  printf(" %d %d %d %d %d %d %d\n", Limits::digits, Limits::digits10, Limits::max_digits10, Limits::min_exponent,
         Limits::max_exponent, Limits::min_exponent10, Limits::max_exponent10);
}

__global__ void get_lowest(__half *result) { *result = cuda::std::numeric_limits<__half>::lowest(); }

int main() {
  print_limits<__half>("half");
  print_limits<__nv_bfloat16>("bfloat16");
  printf("int %d\n", cuda::std::numeric_limits<int>::max());
}
