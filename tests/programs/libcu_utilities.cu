// libcu++'s bit functions, span, integer functions and iterators in device code. The expected output is CCCL 3's.
// targets: gfx90a rocm7:gfx1100
#include <cstdio>
#include <cuda/bit>
#include <cuda/cmath>
#include <cuda/iterator>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/span>

using u64 = unsigned long long;

template <class... Value> __device__ u64 combine_values(Value... values) {
  u64 digest = 0;
  ((digest = digest * 1000003 + u64(values)), ...);
  return digest;
}

template <class Word> __device__ u64 digest_bits(Word value, int index) {
  namespace std = cuda::std;
  const int start = index % 9, width = 1 + index % 7;
  return combine_values(std::popcount(value), std::bit_width(value), std::countl_zero(value), std::countl_one(value),
                        std::countr_zero(value), std::countr_one(value), std::has_single_bit(value), std::bit_floor(value),
                        std::bit_ceil(Word(value / 2)), std::rotl(value, index - 20), std::rotr(value, index), std::byteswap(value),
                        cuda::bit_reverse(value), cuda::bitmask<Word>(start, width), cuda::bitfield_extract(value, start, width),
                        cuda::bitfield_insert(value, Word(index), start, width));
}

template <class Value> __device__ u64 digest_integers(Value value, Value positive) {
  const cuda::fast_mod_div<Value> divisor(positive);
  return combine_values(value / divisor, value % divisor, Value(divisor), cuda::ilog2(positive), cuda::ceil_ilog2(positive),
                        cuda::ilog10(positive), cuda::is_power_of_two(positive), cuda::prev_power_of_two(positive),
                        cuda::next_power_of_two(Value(positive / 4)));
}

__device__ int sum_elements(cuda::std::span<const int> elements) {
  int sum = 0;
  for (const int element : elements) sum = sum * 3 + element;
  return sum;
}

struct Square {
  __host__ __device__ int operator()(int value) const { return value * value; }
};

__global__ void compute_digests(u64 *digests) {
  const int index = threadIdx.x;
  const u64 random = (index + 1) * 0x9e3779b97f4a7c15, bits = index < 2 ? u64(-index) : random >> index % 64;
  int elements[] = {index, 2, 3, 5, 7};
  cuda::std::array<int, 2> pair{index, 11};
  const cuda::std::span view(elements);
  const auto strided = cuda::make_strided_iterator(cuda::make_counting_iterator(index), 3);
  auto squares = cuda::make_transform_iterator(strided, Square());
  const u64 results[] = {
      combine_values(digest_bits(bits, index), digest_bits(unsigned(bits), index), digest_bits((unsigned short)bits, index),
                     cuda::std::bit_cast<unsigned>(float(index))),
      combine_values(digest_integers(random, bits / 2 + 1), digest_integers(unsigned(random), unsigned(bits) / 2 + 1),
                     digest_integers(int(random >> 33), index + 1)),
      combine_values(sum_elements(view), sum_elements(pair), sum_elements(view.subspan(1, 3)), sum_elements(view.last<2>()),
                     sum_elements({elements, elements + 2}), view.subspan<2>().extent, view.size_bytes(), view.back()),
      combine_values(strided[2], *(strided + 5), strided + 4 - strided, strided < strided + 1, squares[3], *(squares + 1),
                     cuda::make_constant_iterator(index)[9], cuda::make_strided_iterator(+elements, 2)[2])};
  for (int result = 0; result < 4; ++result) atomicAdd(&digests[result], results[result] * (2 * index + 1));
}

int main() {
  u64 *digests;
  cudaMallocManaged(&digests, 4 * sizeof(u64));
  cudaMemset(digests, 0, 4 * sizeof(u64));
  compute_digests<<<1, 128>>>(digests);
  cudaDeviceSynchronize();
  printf("bit %016llx\ninteger %016llx\nspan %016llx\niterator %016llx\n", digests[0], digests[1], digests[2], digests[3]);
}
