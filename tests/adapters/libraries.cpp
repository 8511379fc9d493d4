// The adapters of cuSOLVER, cuBLAS and cuBLASLt, over fakes that print their arguments.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <stdio.h>

#ifdef WITH_FAKE
extern "C" {
hipsolverStatus_t hipsolverDnZheevd_bufferSize(void *, hipsolverEigMode_t, hipblasFillMode_t, int order, const hipDoubleComplex *, int stride,
                                               const double *, int *count) {
  return *count = order * stride, HIPSOLVER_STATUS_SUCCESS;
}
hipsolverStatus_t hipsolverDnSsyevdx(void *, hipsolverEigMode_t, hipsolverEigRange_t, hipblasFillMode_t, int order, float *, int stride, float lower,
                                     float upper, int first, int last, int *found_count, float *, float *, int count, int *) {
  printf("syevdx %d %d %g %g %d %d %d\n", order, stride, lower, upper, first, last, count);
  return *found_count = 2, HIPSOLVER_STATUS_SUCCESS;
}
hipsolverStatus_t hipsolverDnDgesvd(void *, signed char left_job, signed char right_job, int row_count, int column_count, double *, int stride,
                                    double *, double *, int left_stride, double *, int right_stride, double *, int count, double *, int *) {
  printf("gesvd %c %c %d %d %d %d %d %d\n", left_job, right_job, row_count, column_count, stride, left_stride, right_stride, count);
  return HIPSOLVER_STATUS_SUCCESS;
}
hipblasStatus_t hipblasGemmBatchedEx(hipblasHandle_t, hipblasOperation_t, hipblasOperation_t, int row_count, int, int, const void *alpha,
                                     const void *lefts[], hipDataType, int, const void *[], hipDataType, int, const void *beta, void *[],
                                     hipDataType, int, int batch_count, hipblasComputeType_t, hipblasGemmAlgo_t) {
  printf("gemm %d %g %g %g %d\n", row_count, *(const double *)alpha, *(const double *)beta, *(const double *)lefts[0], batch_count);
  return HIPBLAS_STATUS_SUCCESS;
}
hipblasStatus_t hipblasLtMatmulPreferenceCreate(hipblasLtMatmulPreference_t *handle) {
  return *handle = (hipblasLtMatmulPreference_t)48, HIPBLAS_STATUS_SUCCESS;
}
hipblasStatus_t hipblasLtMatmulPreferenceDestroy(const hipblasLtMatmulPreference_t handle) {
  return printf("destroy %ld\n", (long)handle), HIPBLAS_STATUS_SUCCESS;
}
}
#endif

int main() {
  const auto mode = CUSOLVER_EIG_MODE_VECTOR;
  const auto lower_half = CUBLAS_FILL_MODE_LOWER;
  size_t device_size = 1, host_size = 1;
  cusolverDnXsyevd_bufferSize(NULL, NULL, mode, lower_half, 3, CUDA_C_64F, NULL, 4, CUDA_R_64F, NULL, CUDA_C_64F, &device_size, &host_size);
  printf("sizes %zu %zu\n", device_size, host_size);
  printf("rejected %d %d\n",
         cusolverDnXsyevd(NULL, NULL, mode, lower_half, 1ll << 32, CUDA_R_32F, NULL, 4, CUDA_R_32F, NULL, CUDA_R_32F, NULL, 0, NULL, 0, NULL) == CUSOLVER_STATUS_NOT_SUPPORTED,
         cusolverDnXsyevd(NULL, NULL, mode, lower_half, 3, CUDA_R_32F, NULL, 4, CUDA_R_64F, NULL, CUDA_R_32F, NULL, 0, NULL, 0, NULL) == CUSOLVER_STATUS_INVALID_VALUE);
  float lower = 0.5f, upper = 8;
  int64_t found_count = -1;
  cusolverDnXsyevdx(NULL, NULL, mode, CUSOLVER_EIG_RANGE_V, lower_half, 3, CUDA_R_32F, NULL, 4, &lower, &upper, 1, 2, &found_count, CUDA_R_32F, NULL,
                    CUDA_R_32F, NULL, 400, NULL, 0, NULL);
  printf("found %d, precision %d\n", int(found_count), int(CUSOLVER_R_64F));
  cusolverDnXgesvd(NULL, NULL, 'A', 'N', 5, 3, CUDA_R_64F, NULL, 6, CUDA_R_64F, NULL, CUDA_R_64F, NULL, 7, CUDA_R_64F, NULL, 8, CUDA_R_64F, NULL, 400, NULL, 0, NULL);

  const cublasOperation_t operations[2] = {};
  const int sizes[] = {4, 9}, group_sizes[] = {2, 1};
  double values[] = {10, 20, 30}, *matrices[] = {values, values + 1, values + 2};
  cublasDgemmGroupedBatched(NULL, operations, operations, sizes, sizes, sizes, values, matrices, sizes, matrices, sizes, values + 1, matrices, sizes, 2, group_sizes);

  cublasLtMatmulPreferenceOpaque_t preference = {};
  cublasLtMatmulPreferenceInit(&preference);
  const cublasLtMatmulPreference_t handle = &preference;
  printf("handle %ld\n", (long)handle);
}
