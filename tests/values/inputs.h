// Seeded inputs for the value cases: edges, ties, near neighbours and random bits.
#include <cstring>
#include <vector>

#ifdef __NVCC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
using bfloat = __nv_bfloat16;
using bfloat2 = __nv_bfloat162;
using rounding_mode = cudaRoundMode;
#else
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
using bfloat = __hip_bfloat16;
using bfloat2 = __hip_bfloat162;
using rounding_mode = int;
#endif

#define ANYWHERE __host__ __device__ inline

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

template <class To, class From> ANYWHERE To as(const From &from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
  To to;
  __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

// Three of each: 16-bit, 32-bit and 64-bit words, counts of bits, floats, doubles, halves and
// bfloat16s, and pairs of the last two.
struct Inputs {
  u16 s[3];
  u32 u[3];
  u64 l[3];
  u32 n[3];
  float f[3];
  double d[3];
  __half h[3];
  bfloat b[3];
  __half2 h2[3];
  bfloat2 b2[3];
};

// The SplitMix64 step.
inline u64 mix(u64 bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

class Generator {
  u64 counter = 0;

public:
  u64 any() { return mix(counter++); }
  u64 below(u64 limit) { return any() % limit; }
  u64 nudge() { return below(5) - 2; }

  u64 integer(int width) {
    u64 bits = any();
    switch (below(5)) {
    case 0: // every byte at an edge
      for (int index = 0; index < 8; ++index) bits = bits << 8 | "\x00\x00\x01\x7f\x80\x81\xfe\xff\xff"[below(9)] % 256u;
      return bits;
    case 1: bits = 1ull << below(width); break;
    case 2: bits = bits >> (63 - below(width)); break;
    case 3: bits >>= 64 - 1 - below(26), bits <<= below(width); break; // ties when it becomes a float
    default: return bits;
    }
    bits += below(2) ? nudge() : 0;
    return below(2) ? bits : 0 - bits;
  }

  u64 real(int width, int fraction_bits, u64 previous) {
    const u64 sign = below(2) << (width - 1), ones = (1ull << fraction_bits) - 1;
    const u64 exponents = 1ull << (width - 1 - fraction_bits), bias = exponents / 2 - 1;
    const u64 edges[] = {0, 0, 1, bias - 1, bias, bias + 1, exponents - 2, exponents - 1};
    u64 fraction = any() & ones, exponent = below(exponents);
    switch (below(4)) {
    case 0: fraction = below(2) ? 0 : nudge() & ones; break;
    case 1: // few digits, which make ties
      fraction &= ones << below(fraction_bits + 1);
      fraction = (fraction + (below(4) ? 0 : nudge())) & ones;
    }
    switch (below(8)) {
    case 0: return (previous ^ sign) + nudge();
    case 1: case 2: exponent = edges[below(8)]; break;
    case 3: case 4: exponent = bias - 4 + below(8); break;
    case 5: case 6: exponent = (bias - 30 + below(98)) % exponents; break; // the range of half and of the integers
    }
    return sign | exponent << fraction_bits | fraction;
  }
};

inline std::vector<Inputs> make_inputs(size_t count) {
  Generator random;
  std::vector<Inputs> all(count);
  u64 single = 0, twice = 0, half = 0, brain = 0;
  u16 sweep = 0;
  for (Inputs &in : all) {
    for (int index = 0; index < 3; ++index) {
      in.s[index] = u16(random.integer(16));
      in.u[index] = index > 0 && random.below(16) == 0 ? in.u[0] : u32(random.integer(32));
      in.l[index] = index > 0 && random.below(16) == 0 ? in.l[0] : random.integer(64);
      in.n[index] = u32(random.below(8) ? random.below(70) : random.below(256));
      in.f[index] = as<float>(u32(single = random.real(32, 23, single)));
      in.d[index] = as<double>(twice = random.real(64, 52, twice));
      in.h[index] = as<__half>(u16(half = random.real(16, 10, half)));
      in.b[index] = as<bfloat>(u16(brain = random.real(16, 7, brain)));
    }
    if (random.below(8) == 0) { // a multiply-add that cancels
      const float product = in.f[0] * in.f[1];
      const double wide_product = in.d[0] * in.d[1];
      if (product == product) in.f[2] = -product;
      if (wide_product == wide_product) in.d[2] = -wide_product;
    }
    if (random.below(4) == 0) { // every 16-bit pattern in turn
      in.h[0] = as<__half>(sweep += 40503);
      in.b[0] = as<bfloat>(sweep);
    }
    for (int index = 0; index < 3; ++index) {
      in.h2[index] = as<__half2>(as<u16>(in.h[index]) | u32(as<u16>(in.h[(index + 1) % 3])) << 16);
      in.b2[index] = as<bfloat2>(as<u16>(in.b[index]) | u32(as<u16>(in.b[(index + 1) % 3])) << 16);
    }
  }
  return all;
}
