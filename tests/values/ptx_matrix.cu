// mma.sync, ldmatrix, stmatrix and movmatrix. A CPU cannot replay these.
#include "matrix_inputs.h"

enum class Format { bits, f16, bf16, f32, tf32, e4m3, e5m2, near_limit };

template <Format Kind> __device__ u32 encode_word(u32 bits) {
  const float low = make_real(bits), high = make_real(bits >> 8);
  switch (Kind) {
  case Format::f16: return as<u16>(__half(low)) | u32(as<u16>(__half(high))) << 16;
  case Format::bf16: return as<u32>(low) >> 16 | as<u32>(high);
  case Format::f32: return as<u32>(low);
  case Format::tf32: return as<u32>(low + 8) | bits >> 19; // The instruction ignores the low 13 bits.
  case Format::e4m3: return (bits & 0x8c8c8c8c) | 0x30303030;
  case Format::e5m2: return (bits & 0x86868686) | 0x38383838;
  case Format::near_limit: return 0x80000000u + bits % 65536 - 32768;
  default: return bits;
  }
}

template <Format Left, Format Right, Format Sum> struct Operands {
  u32 a[4], b[2], d[4];
  __device__ Operands() {
    for (int index = 0; index < 4; ++index) a[index] = encode_word<Left>(make_word(index));
    for (int index = 0; index < 2; ++index) b[index] = encode_word<Right>(make_word(4 + index));
    for (int index = 0; index < 4; ++index) d[index] = encode_word<Sum>(make_word(6 + index));
  }
};

// The digits are the register counts of D, A and B.
#define MMA_442(form) asm volatile("mma.sync.aligned." form " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+r"(m.d[0]), "+r"(m.d[1]), "+r"(m.d[2]), "+r"(m.d[3]) : "r"(m.a[0]), "r"(m.a[1]), "r"(m.a[2]), "r"(m.a[3]), "r"(m.b[0]), "r"(m.b[1]))
#define MMA_421(form) asm volatile("mma.sync.aligned." form " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+r"(m.d[0]), "+r"(m.d[1]), "+r"(m.d[2]), "+r"(m.d[3]) : "r"(m.a[0]), "r"(m.a[1]), "r"(m.b[0]))
#define MMA_242(form) asm volatile("mma.sync.aligned." form " {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};" : "+r"(m.d[0]), "+r"(m.d[1]) : "r"(m.a[0]), "r"(m.a[1]), "r"(m.a[2]), "r"(m.a[3]), "r"(m.b[0]), "r"(m.b[1]))
#define MMA_221(form) asm volatile("mma.sync.aligned." form " {%0,%1}, {%2,%3}, {%4}, {%0,%1};" : "+r"(m.d[0]), "+r"(m.d[1]) : "r"(m.a[0]), "r"(m.a[1]), "r"(m.b[0]))
#define MMA_211(form) asm volatile("mma.sync.aligned." form " {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(m.d[0]), "+r"(m.d[1]) : "r"(m.a[0]), "r"(m.b[0]))
#define PRODUCT(left, right, sum, ...) RUN(#__VA_ARGS__, Operands<Format::left, Format::right, Format::sum> m; __VA_ARGS__; return digest_values(m.d);)

// One element in each column of B is `one`, so each result is one element of A, or NaN from 0 * infinity.
template <class Product> __device__ u64 multiply_by_selection(const Inputs &in, u32 one, Product product) {
  const u32 lane = threadIdx.x % 32;
  Operands<Format::bits, Format::bits, Format::bits> m;
  m.a[0] = as<u32>(in.h2[0]) & 0xbfffffff, m.a[1] &= 0x83838383, m.a[2] &= 0x83838383, m.a[3] &= 0xbfbfbfbf;
  m.b[0] = lane % 4 == lane / 4 ? one : 0, m.b[1] = lane % 4 + 4 == lane / 4 ? one : 0;
  for (u32 &sum : m.d) sum = 0;
  product(m);
  float sums[4];
  for (int index = 0; index < 4; ++index) sums[index] = as<float>(m.d[index]);
  return digest_values(sums);
}
#define EDGES(one, ...) RUN("edges/" #__VA_ARGS__, return multiply_by_selection(in, one, [](auto &m) { __VA_ARGS__; });)

// Returns whether each sum of 16 products of random halves is within 2^-19 of the sum of their magnitudes.
__device__ bool is_sum_within_bound() {
  const u32 first_thread = get_thread_index() / 32 * 32, lane = threadIdx.x % 32;
  const auto get_word = [=](u32 source_lane, u32 index) { return hash_index((first_thread + source_lane) * 64 + index) & 0xbfffbfff; };
  struct { u32 a[4], b[2], d[4]; } m = {{get_word(lane, 0), get_word(lane, 1), get_word(lane, 2), get_word(lane, 3)}, {get_word(lane, 4), get_word(lane, 5)}, {}};
  MMA_442("m16n8k16.row.col.f32.f16.f16.f32");
  bool is_within_bound = true;
#pragma unroll 1
  for (u32 index = 0; index < 4; ++index) {
    double sum = 0, magnitude = 0;
#pragma unroll 1
    for (u32 k = 0; k < 16; ++k) {
      const u32 left = get_word(lane / 4 * 4 + k / 2 % 4, index / 2 + k / 8 * 2);
      const u32 right = get_word((lane % 4 * 2 + index % 2) * 4 + k / 2 % 4, 4 + k / 8);
      const double product = float(as<__half>(u16(left >> k % 2 * 16))) * float(as<__half>(u16(right >> k % 2 * 16)));
      sum += product, magnitude += fabs(product);
    }
    is_within_bound &= fabs(as<float>(m.d[index]) - sum) <= magnitude / (1 << 19);
  }
  return is_within_bound;
}

struct Doubles {
  double a[8], b[4], d[4];
  __device__ Doubles() {
    for (int index = 0; index < 8; ++index) a[index] = int(make_word(index)) / 3.0;
    for (int index = 0; index < 4; ++index) b[index] = int(make_word(8 + index)) / 7.0, d[index] = int(make_word(12 + index)) * 1e9;
  }
};

// 32 rows of 16 bytes for each warp. Each lane supplies the address of one row, in a permuted order.
struct Rows {
  u32 *words, address, d[4];
  __device__ Rows() {
    __shared__ __align__(16) u32 storage[block_size * 4];
    words = storage + threadIdx.x * 4;
    for (int index = 0; index < 4; ++index) words[index] = make_word(index), d[index] = make_word(4 + index);
    address = u32(__cvta_generic_to_shared(storage + (threadIdx.x ^ 11) * 4));
    __syncthreads();
  }
  __device__ u64 digest() const {
    __syncthreads();
    const u32 stored[] = {words[0], words[1], words[2], words[3]};
    return digest_values(d) + 3 * digest_values(stored);
  }
};
#define LOAD_1(form) asm volatile("ldmatrix.sync.aligned." form " {%0}, [%1];" : "=r"(m.d[0]) : "r"(m.address) : "memory")
#define LOAD_2(form) asm volatile("ldmatrix.sync.aligned." form " {%0,%1}, [%2];" : "=r"(m.d[0]), "=r"(m.d[1]) : "r"(m.address) : "memory")
#define LOAD_4(form) asm volatile("ldmatrix.sync.aligned." form " {%0,%1,%2,%3}, [%4];" : "=r"(m.d[0]), "=r"(m.d[1]), "=r"(m.d[2]), "=r"(m.d[3]) : "r"(m.address) : "memory")
#define STORE_1(form) asm volatile("stmatrix.sync.aligned." form " [%1], {%0};" ::"r"(m.d[0]), "r"(m.address) : "memory")
#define STORE_2(form) asm volatile("stmatrix.sync.aligned." form " [%2], {%0,%1};" ::"r"(m.d[0]), "r"(m.d[1]), "r"(m.address) : "memory")
#define STORE_4(form) asm volatile("stmatrix.sync.aligned." form " [%4], {%0,%1,%2,%3};" ::"r"(m.d[0]), "r"(m.d[1]), "r"(m.d[2]), "r"(m.d[3]), "r"(m.address) : "memory")
#define TRANSFER(...) RUN(#__VA_ARGS__, Rows m; __VA_ARGS__; return m.digest();)

void cases(Recorder &recorder) {
  PRODUCT(f16, f16, f32, MMA_442("m16n8k16.row.col.f32.f16.f16.f32"))
  PRODUCT(f16, f16, f32, MMA_421("m16n8k8.row.col.f32.f16.f16.f32"))
  PRODUCT(f16, f16, f16, MMA_242("m16n8k16.row.col.f16.f16.f16.f16"))
  PRODUCT(f16, f16, f16, MMA_221("m16n8k8.row.col.f16.f16.f16.f16"))
  PRODUCT(bf16, bf16, f32, MMA_442("m16n8k16.row.col.f32.bf16.bf16.f32"))
  PRODUCT(bf16, bf16, f32, MMA_421("m16n8k8.row.col.f32.bf16.bf16.f32"))
  PRODUCT(tf32, tf32, f32, MMA_442("m16n8k8.row.col.f32.tf32.tf32.f32"))
  PRODUCT(tf32, tf32, f32, MMA_421("m16n8k4.row.col.f32.tf32.tf32.f32"))
  PRODUCT(e4m3, e4m3, f32, MMA_442("m16n8k32.row.col.f32.e4m3.e4m3.f32"))
  PRODUCT(e5m2, e4m3, f32, MMA_442("m16n8k32.row.col.f32.e5m2.e4m3.f32"))
  PRODUCT(e4m3, e5m2, f32, MMA_421("m16n8k16.row.col.f32.e4m3.e5m2.f32"))
  PRODUCT(e4m3, e4m3, f16, MMA_242("m16n8k32.row.col.f16.e4m3.e4m3.f16"))
  PRODUCT(bits, bits, near_limit, MMA_442("m16n8k32.row.col.s32.s8.s8.s32"))
  PRODUCT(bits, bits, near_limit, MMA_442("m16n8k32.row.col.satfinite.s32.s8.s8.s32"))
  PRODUCT(bits, bits, bits, MMA_442("m16n8k32.row.col.s32.u8.s8.s32"))
  PRODUCT(bits, bits, bits, MMA_421("m16n8k16.row.col.s32.s8.u8.s32"))
  PRODUCT(bits, bits, bits, MMA_421("m16n8k16.row.col.s32.s8.s8.s32"))
  PRODUCT(bits, bits, bits, MMA_211("m8n8k16.row.col.s32.u8.u8.s32"))
  PRODUCT(bits, bits, bits, MMA_211("m8n8k16.row.col.s32.s8.s8.s32"))
  PRODUCT(bits, bits, bits, MMA_442("m16n8k64.row.col.s32.s4.s4.s32"))
  PRODUCT(bits, bits, bits, MMA_421("m16n8k32.row.col.s32.u4.s4.s32"))
  PRODUCT(bits, bits, bits, MMA_211("m8n8k32.row.col.s32.u4.u4.s32"))
  PRODUCT(f16, f16, f32, if (threadIdx.x / 32 % 3 == 0) MMA_442("m16n8k16.row.col.f32.f16.f16.f32"))
  PRODUCT(f16, f16, f32, for (u32 step = 0; step <= threadIdx.x / 32; ++step) MMA_442("m16n8k16.row.col.f32.f16.f16.f32"))
  EDGES(0x3c00, MMA_442("m16n8k16.row.col.f32.f16.f16.f32"))
  EDGES(0x3f80, MMA_442("m16n8k16.row.col.f32.bf16.bf16.f32"))
  EDGES(0x3f800000, MMA_442("m16n8k8.row.col.f32.tf32.tf32.f32"))
  EDGES(0x38, MMA_442("m16n8k32.row.col.f32.e4m3.e4m3.f32"))
  EDGES(0x3c, MMA_442("m16n8k32.row.col.f32.e5m2.e5m2.f32"))
  CASE(is_sum_within_bound())
  RUN("m8n8k4.f64", Doubles m; asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(m.d[0]), "+d"(m.d[1]) : "d"(m.a[0]), "d"(m.b[0])); return digest_values(m.d);)
  RUN("m16n8k4.f64", Doubles m; asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+d"(m.d[0]), "+d"(m.d[1]), "+d"(m.d[2]), "+d"(m.d[3]) : "d"(m.a[0]), "d"(m.a[1]), "d"(m.b[0])); return digest_values(m.d);)
  RUN("m16n8k16.f64", Doubles m; asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, {%0,%1,%2,%3};" : "+d"(m.d[0]), "+d"(m.d[1]), "+d"(m.d[2]), "+d"(m.d[3]) : "d"(m.a[0]), "d"(m.a[1]), "d"(m.a[2]), "d"(m.a[3]), "d"(m.a[4]), "d"(m.a[5]), "d"(m.a[6]), "d"(m.a[7]), "d"(m.b[0]), "d"(m.b[1]), "d"(m.b[2]), "d"(m.b[3])); return digest_values(m.d);)
  TRANSFER(LOAD_1("m8n8.x1.shared.b16"))
  TRANSFER(LOAD_1("m8n8.x1.trans.shared.b16"))
  TRANSFER(LOAD_2("x2.m8n8.shared.b16"))
  TRANSFER(LOAD_2("m8n8.x2.trans.shared::cta.b16"))
  TRANSFER(LOAD_4("m8n8.x4.shared.b16"))
  TRANSFER(LOAD_4("x4.trans.m8n8.shared.b16"))
  TRANSFER(STORE_1("m8n8.x1.trans.shared.b16"))
  TRANSFER(STORE_2("m8n8.x2.shared.b16"))
  TRANSFER(STORE_4("m8n8.x4.shared.b16"))
  TRANSFER(STORE_4("m8n8.x4.trans.shared.b16"))
  RUN("ldmatrix/generic", Rows m; asm volatile("ldmatrix.sync.aligned.m8n8.x2.b16 {%0,%1}, [%2];" : "=r"(m.d[0]), "=r"(m.d[1]) : "l"(m.words) : "memory"); return m.digest();)
  STATEMENT("movmatrix", u32, asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out) : "r"(in.u[0])))
}
