/* cuBLAS's grouped products, as one batched product for each group. */
#ifndef HIPIFY_API_BLAS_GROUPED_H
#define HIPIFY_API_BLAS_GROUPED_H

#include "api_blas.h"

/* The arrays of matrix pointers are on the device, and all other arrays on the host. */
static inline hipblasStatus_t hipifyBlasGemmGroupedBatchedEx(
    hipblasHandle_t handle, const hipblasOperation_t left_operations[], const hipblasOperation_t right_operations[],
    const int row_counts[], const int column_counts[], const int inner_counts[], const void *alphas, const void *const lefts[],
    hipDataType left_type, const int left_strides[], const void *const rights[], hipDataType right_type, const int right_strides[],
    const void *betas, void *const results[], hipDataType result_type, const int result_strides[], int group_count,
    const int group_sizes[], hipblasComputeType_t compute_type) {
  const hipblasComputeType_t type = hipifyBlasComputeType(compute_type);
  const size_t scale_size = (type == HIPBLAS_COMPUTE_64F ? 8 : type == HIPBLAS_COMPUTE_16F ? 2 : 4) *
                            (result_type == HIP_C_32F || result_type == HIP_C_64F ? 2 : 1);
  hipblasStatus_t status = group_count < 0 ? HIPBLAS_STATUS_INVALID_VALUE : HIPBLAS_STATUS_SUCCESS;
  for (int group = 0, first = 0; group < group_count && status == HIPBLAS_STATUS_SUCCESS; first += group_sizes[group++])
    status = hipblasGemmBatchedEx(handle, left_operations[group], right_operations[group], row_counts[group], column_counts[group],
                                  inner_counts[group], (const char *)alphas + group * scale_size, (const void **)lefts + first,
                                  left_type, left_strides[group], (const void **)rights + first, right_type, right_strides[group],
                                  (const char *)betas + group * scale_size, (void **)results + first, result_type,
                                  result_strides[group], group_sizes[group], type, HIPBLAS_GEMM_DEFAULT);
  return status;
}

#define HIPIFY_GROUPED_GEMM(name, Real, type, compute_type)                                                                   \
  static inline hipblasStatus_t name(hipblasHandle_t handle, const hipblasOperation_t left_operations[],                      \
      const hipblasOperation_t right_operations[], const int row_counts[], const int column_counts[], const int inner_counts[], \
      const Real alphas[], const Real *const lefts[], const int left_strides[], const Real *const rights[],                   \
      const int right_strides[], const Real betas[], Real *const results[], const int result_strides[], int group_count,      \
      const int group_sizes[]) {                                                                                              \
    return hipifyBlasGemmGroupedBatchedEx(handle, left_operations, right_operations, row_counts, column_counts, inner_counts, \
        alphas, (const void *const *)lefts, type, left_strides, (const void *const *)rights, type, right_strides, betas,      \
        (void *const *)results, type, result_strides, group_count, group_sizes, compute_type);                                \
  }
HIPIFY_GROUPED_GEMM(hipifyBlasSgemmGroupedBatched, float, HIP_R_32F, HIPBLAS_COMPUTE_32F)
HIPIFY_GROUPED_GEMM(hipifyBlasDgemmGroupedBatched, double, HIP_R_64F, HIPBLAS_COMPUTE_64F)
#undef HIPIFY_GROUPED_GEMM

#endif
