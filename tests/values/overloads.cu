// Calls that resolve in CUDA, and must resolve to the same types after translation. Only compiled.
#include <algorithm>
#include <cstdint>
#include <type_traits>

#define GIVES(Type, ...) static_assert(std::is_same<decltype(__VA_ARGS__), Type>::value, #__VA_ARGS__)
#define COMMON_CALLS                                  \
  GIVES(unsigned, min(-1, 1u));                       \
  GIVES(unsigned, max(1u, short(-1)));                \
  GIVES(int, min(char(1), 300));                      \
  GIVES(int, max(short(1), uint8_t(2)));              \
  GIVES(unsigned, max(first, 2u));                    \
  GIVES(unsigned long, min(1l, 1ul));                 \
  GIVES(long long, max(1ll, 2ll));                    \
  GIVES(unsigned long long, ::max(1ull, 2ll));        \
  GIVES(float, max(1.f, 2.f));                        \
  GIVES(double, min(1.f, 2.0));                       \
  GIVES(unsigned, umin(1, 2));                        \
  GIVES(float, rsqrt(1.f));                           \
  GIVES(double, ::rsqrt(1.0));                        \
  GIVES(float, rsqrtf(1));                            \
  GIVES(float, erfinv(0.5f));                         \
  GIVES(float, exp10(1.f));                           \
  GIVES(float, j0(1.f));                              \
  float sine, cosine;                                 \
  sincos(1.f, &sine, &cosine);                        \
  sincospi(1.f, &sine, &cosine);

enum Count { first };

void on_host() { COMMON_CALLS }
__host__ __device__ void on_both() { COMMON_CALLS }
__global__ void on_device(char4 *bytes, int *sums) {
  COMMON_CALLS
  on_both();
  GIVES(unsigned, min(threadIdx.x, 5));
  GIVES(int, __popc(1));
  GIVES(unsigned, __umul24(1, 1));
  GIVES(int, __ffsll(uint64_t(1)));
  sums[0] = __dp4a(bytes[0], bytes[1], __dp4a(sums[1], sums[2], 0));
  sums[1] = __double2int_rn(__dmul_rn(__ddiv_rd(sums[2], 3), __fsqrt_ru(sums[3])));
}

namespace with_std {
using namespace std;
void on_host(size_t count) {
  COMMON_CALLS
  GIVES(size_t, min(count, count));
  GIVES(const size_t &, min<size_t>(count, 1));
  GIVES(int, max({1, 2, 3}));
}
__global__ void on_device() { COMMON_CALLS }
} // namespace with_std
