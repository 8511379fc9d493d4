// Evaluates C++ expressions on the device and on the host, and prints each one whose results differ.
// The compiler selects the instructions, so their semantics are checked against LLVM's.
// targets: gfx90a rocm7:gfx1100
#include <hip/hip_runtime.h>

#include <cstdio>
#include <random>

#pragma clang fp contract(off)

using u64 = unsigned long long;
template <class Element, int count> using Vector = Element __attribute__((ext_vector_type(count)));
constexpr int input_count = 2048;
u64 (*inputs)[3], *results;
int expression_count;

template <class Value> __host__ __device__ Value from_bits(u64 bits) {
  Value value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

// All NaNs compare equal.
template <class Value> __host__ __device__ u64 to_bits(Value value) {
  u64 bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return value != value ? ~0ull : bits;
}

template <class Element, int count> __host__ __device__ u64 to_bits(Vector<Element, count> vector) {
  u64 digest = 0;
  for (int index = 0; index < count; ++index) digest = digest * 0x100000001b3 + to_bits(Element(vector[index]));
  return digest;
}

// With `is_uniform`, all lanes have the same input, so the compiler uses the scalar ALU.
template <bool is_uniform, class Function>
__global__ void evaluate(Function function, const u64 (*__restrict__ inputs)[3], u64 *__restrict__ results) {
  const unsigned index = is_uniform ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;
  results[index] = function(inputs[index]);
}

template <bool is_uniform, class Function> void compare_results(const char *name, Function function) {
  const int count = is_uniform ? input_count / 8 : input_count, block_size = is_uniform ? 1 : 128;
  evaluate<is_uniform><<<count / block_size, block_size>>>(function, inputs, results);
  ++expression_count;
  for (int index = 0; index < count; ++index) {
    const u64 *input = inputs[index], expected = function(input);
    if (results[index] == expected) continue;
    printf("%s on %llx %llx %llx: %llx; expected %llx\n", name, input[0], input[1], input[2], results[index], expected);
    return;
  }
}

#define COMPARE(is_uniform, ...)                                                                          \
  compare_results<is_uniform>(#__VA_ARGS__, [] __host__ __device__(const u64 *input) {                    \
    const Value a = from_bits<Value>(input[0]), b = from_bits<Value>(input[1]), c = from_bits<Value>(input[2]); \
    return to_bits(__VA_ARGS__);                                                                          \
  })

template <class Value, bool is_uniform> void compare_integers() {
  constexpr int width = 8 * sizeof(Value);
  COMPARE(is_uniform, Value(u64(a) * u64(b) + u64(c)) ^ Value(u64(a) - u64(c)) ^ (a & ~b | c));
  COMPARE(is_uniform, Value(a / Value(b & ~2 | 1)) ^ Value(c % Value(b & ~2 | 1)));
  COMPARE(is_uniform, Value(u64(a) << (b & (width - 1))) ^ a >> (c & (width - 1)) ^ (b >> 3 & 0x1f));
  COMPARE(is_uniform, a < b ? (b > c ? b : c) : a >= c ? Value(~a) : a < 1000 ? a : 1000);
  COMPARE(is_uniform, __builtin_popcountll(a) + 64 * __builtin_clzll(b | 1) + 4096 * __builtin_ffsll(c));
  COMPARE(is_uniform, __builtin_bswap32(a) ^ __builtin_bitreverse32(b) ^ __builtin_rotateleft32(a, c));
  COMPARE(is_uniform, to_bits(float(a)) ^ to_bits(double(b)));
}

template <class Value> void compare_floats() {
  COMPARE(false, Value(Value(a * b) - c));
  COMPARE(false, Value(a / b));
  COMPARE(false, Value(1 / a));
  COMPARE(false, __builtin_elementwise_sqrt(a));
  COMPARE(false, to_bits(__builtin_elementwise_floor(a)) ^ to_bits(__builtin_elementwise_rint(b)));
  COMPARE(false, (a < b) + 2 * !(a >= c) + 4 * (b == c) + 8 * __builtin_isnormal(a) + 16 * __builtin_isinf(b));
  COMPARE(false, to_bits(float(a)) ^ to_bits(double(b)) ^ to_bits(_Float16(float(c))));
  COMPARE(false, a > -1e4 && a < 1e4 ? int(a) : b >= 0 && b < 1e18 ? u64(b) : 0);
  if constexpr (sizeof(Value) > 2) COMPARE(false, __builtin_elementwise_fma(a, -b, __builtin_elementwise_abs(c)));
}

template <class Element, int count> void compare_vectors() {
  using Value = Vector<Element, count>;
  COMPARE(false, a * b.x - c);
  if constexpr (std::is_integral_v<Element>) {
    COMPARE(false, __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_max(a, c) ^ b >> 3);
  }
}

int main() {
  if (hipMallocManaged(&inputs, input_count * sizeof *inputs) != hipSuccess) return 1;
  if (hipMallocManaged(&results, input_count * sizeof *results) != hipSuccess) return 1;
  // Sparse and dense bit patterns include denormals, infinities and values near the limits of each type.
  std::mt19937_64 random;
  for (int index = 0; index < input_count; ++index) {
    for (u64 &input : inputs[index]) {
      const u64 patterns[] = {random(), random() & random() & random(), random() | random() | random() | random(),
                              random() >> random() % 64, random() << random() % 64};
      input = patterns[random() % 5];
    }
  }
  compare_integers<short, false>();
  compare_integers<int, false>();
  compare_integers<u64, false>();
  compare_integers<unsigned, true>();
  compare_integers<long long, true>();
  compare_floats<_Float16>();
  compare_floats<float>();
  compare_floats<double>();
  compare_vectors<short, 2>();
  compare_vectors<unsigned char, 4>();
  compare_vectors<float, 2>();
  printf("%d expressions compared\n", expression_count);
}
