// Products whose fragments may have any layout, with every element type, and with one idle warp of a wavefront.
// targets: gfx942 gfx1100
#include <cuda_bf16.h>
#include <mma.h>

#include <cstdio>

using namespace nvcuda;
constexpr int stride = 32, size = 16 * stride, warp_count = 4;

template <class Element, class Sum, class LeftLayout, class RightLayout>
__global__ void multiply(const Element *left, const Element *right, Sum *sums, wmma::layout_t order) {
  const int warp = threadIdx.x / 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, Element, LeftLayout> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, Element, RightLayout> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> product, addend;
  wmma::load_matrix_sync(a, left + warp * size, stride);
  wmma::load_matrix_sync(b, right + warp * size, stride);
  wmma::load_matrix_sync(addend, sums + warp * size, stride, wmma::mem_row_major);
  wmma::fill_fragment(product, warp);
  if (warp != 2) wmma::mma_sync(product, a, b, addend);
  for (int i = 0; i < product.num_elements; ++i) product.x[i] = product.x[i] * Sum(warp + 1) + addend.x[i];
  wmma::store_matrix_sync(sums + warp * size, product, stride, order);
}

template <class Element, class Sum, class LeftLayout, class RightLayout> void print_digest(const char *name, wmma::layout_t order) {
  Element *operands;
  Sum *sums;
  cudaMallocManaged(&operands, 2 * warp_count * size * sizeof(Element));
  cudaMallocManaged(&sums, warp_count * size * sizeof(Sum));
  for (int i = 0; i < 2 * warp_count * size; ++i) operands[i] = Element(int(i * 2654435761u >> 29) - 3);
  for (int i = 0; i < warp_count * size; ++i) sums[i] = Sum(i % 13 - 6);
  multiply<Element, Sum, LeftLayout, RightLayout><<<1, 32 * warp_count>>>(operands, operands + warp_count * size, sums, order);
  cudaDeviceSynchronize();
  unsigned digest = 0;
  for (int i = 0; i < warp_count * size; ++i) digest = digest * 31 + int(sums[i]);
  printf("%s %u\n", name, digest);
}

int main() {
  print_digest<half, float, wmma::row_major, wmma::col_major>("half to float", wmma::mem_row_major);
  print_digest<half, half, wmma::col_major, wmma::row_major>("half to half", wmma::mem_col_major);
  print_digest<__nv_bfloat16, float, wmma::row_major, wmma::row_major>("bfloat16", wmma::mem_row_major);
  print_digest<signed char, int, wmma::row_major, wmma::col_major>("signed char", wmma::mem_col_major);
  print_digest<unsigned char, int, wmma::col_major, wmma::col_major>("unsigned char", wmma::mem_row_major);
}
