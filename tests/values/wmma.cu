// nvcuda::wmma: the elements of each fragment, and the stored products. A CPU cannot replay these.
#include <mma.h>

#include <type_traits>

#include "matrix_inputs.h"

using namespace nvcuda;
using wmma::col_major;
using wmma::row_major;
using tf32 = wmma::precision::tf32;

// Every matrix has this leading dimension, which exceeds or equals its row and column counts.
constexpr int stride = 32, matrix_size = stride * stride;
__device__ __align__(32) double storage[32][3][matrix_size];

// Fills matrix `index` of this warp. The grid has at most 32 warps.
template <class Element> __device__ __noinline__ Element *fill_matrix(int index) {
  Element *const elements = reinterpret_cast<Element *>(storage[get_thread_index() / 32][index]);
  for (u32 row = 0; row < stride; ++row) {
    const u32 bits = hash_index(make_word(index) + row);
    if constexpr (std::is_integral<Element>::value)
      elements[row * stride + threadIdx.x % 32] = Element(short(bits));
    else
      elements[row * stride + threadIdx.x % 32] = Element(make_real(bits));
  }
  __syncwarp();
  return elements;
}

template <int M, int N, int K, class Element, class Sum, class LeftLayout, class RightLayout>
__device__ u64 multiply_matrices(wmma::layout_t load_layout, wmma::layout_t store_layout) {
  using Stored = std::conditional_t<std::is_same<Element, tf32>::value, float, Element>;
  wmma::fragment<wmma::matrix_a, M, N, K, Element, LeftLayout> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Element, RightLayout> right;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> addend, sum;
  Sum *const results = fill_matrix<Sum>(2);
  wmma::load_matrix_sync(left, fill_matrix<Stored>(0), stride);
  wmma::load_matrix_sync(right, fill_matrix<Stored>(1), stride);
  wmma::load_matrix_sync(addend, results, stride, load_layout);
  wmma::mma_sync(sum, left, right, addend);
  __syncwarp();
  wmma::store_matrix_sync(results, sum, stride, store_layout);
  __syncwarp();
  u64 digest = digest_values(left.x) + 3 * digest_values(right.x) + 5 * digest_values(sum.x);
#pragma unroll 1
  for (u32 row = 0; row < stride; ++row) digest = digest * 31 + outcome(results[row * stride + threadIdx.x % 32]);
  return digest + left.num_elements + 100 * right.num_elements + 10000 * sum.num_elements;
}

template <class Element, class Sum> __device__ u64 multiply_constants(Element factor, Sum start, bool saturate) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, Element, row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, Element, col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sum;
  wmma::fill_fragment(left, factor);
  wmma::fill_fragment(right, factor);
  wmma::fill_fragment(sum, start);
  if constexpr (std::is_integral<Sum>::value)
    saturate ? wmma::mma_sync(sum, left, right, sum, true) : wmma::mma_sync(sum, left, right, sum);
  else
    wmma::mma_sync(sum, left, right, sum);
  return digest_values(sum.x);
}

template <int M, int N, class Sum, class Addend> __device__ u64 multiply_with_mixed_sums() {
  wmma::fragment<wmma::matrix_a, M, N, 16, half, row_major> left;
  wmma::fragment<wmma::matrix_b, M, N, 16, half, row_major> right;
  wmma::fragment<wmma::accumulator, M, N, 16, Addend> addend;
  wmma::fragment<wmma::accumulator, M, N, 16, Sum> sum;
  wmma::load_matrix_sync(left, fill_matrix<half>(0), stride);
  wmma::load_matrix_sync(right, fill_matrix<half>(1), stride);
  wmma::load_matrix_sync(addend, fill_matrix<Addend>(2), stride, wmma::mem_row_major);
  wmma::mma_sync(sum, left, right, addend);
  return digest_values(sum.x);
}

#define PRODUCTS(...)                                                                                                          \
  RUN(#__VA_ARGS__ "/row", return multiply_matrices<__VA_ARGS__, row_major, col_major>(wmma::mem_row_major, wmma::mem_col_major);) \
  RUN(#__VA_ARGS__ "/col", return multiply_matrices<__VA_ARGS__, col_major, row_major>(wmma::mem_col_major, wmma::mem_row_major);)

void cases(Recorder &recorder) {
  PRODUCTS(16, 16, 16, half, float)
  PRODUCTS(32, 8, 16, half, float)
  PRODUCTS(8, 32, 16, half, float)
  PRODUCTS(16, 16, 16, half, half)
  PRODUCTS(32, 8, 16, half, half)
  PRODUCTS(8, 32, 16, half, half)
  PRODUCTS(16, 16, 16, bfloat, float)
  PRODUCTS(32, 8, 16, bfloat, float)
  PRODUCTS(8, 32, 16, bfloat, float)
  PRODUCTS(16, 16, 16, signed char, int)
  PRODUCTS(32, 8, 16, unsigned char, int)
  PRODUCTS(8, 32, 16, signed char, int)
  PRODUCTS(16, 16, 8, tf32, float)
  PRODUCTS(8, 8, 4, double, double)
  CASE(multiply_with_mixed_sums<16, 16, float, half>())
  CASE(multiply_with_mixed_sums<8, 32, half, float>())
  CASE(multiply_constants<signed char, int>(-100, 2147400000, false))
  CASE(multiply_constants<signed char, int>(-100, 2147400000, true))
  CASE(multiply_constants<half, half>(half(100.0f), half(1.0f), false))
  RUN("float_to_tf32", return outcome(wmma::__float_to_tf32(in.f[0] == in.f[0] ? in.f[0] : 0));)
}
