/* cuSOLVER's dense calls on rocSOLVER, which allocates its own workspace and has an `info`
   argument only where a factorization can fail. */
#ifndef HIPIFY_API_ROCSOLVER_H
#define HIPIFY_API_ROCSOLVER_H

#include <hip/hip_complex.h>
#include <hip/hip_runtime_api.h>
#include <rocsolver/rocsolver.h>

/* Answers a size query: the caller allocates `elements`, and a null workspace may look failed. */
static inline rocblas_status hipifyRocsolverWorkspace(int elements, int *size) {
  if (!size) return rocblas_status_invalid_pointer;
  *size = elements > 1 ? elements : 1;
  return rocblas_status_success;
}

/* Writes the zero that cuSOLVER leaves in `info` after a call that succeeded. */
static inline rocblas_status hipifyRocsolverClearInfo(rocblas_handle handle, rocblas_status status,
                                                      int *info) {
  hipStream_t stream = NULL;
  if (status == rocblas_status_success) status = rocblas_get_stream(handle, &stream);
  if (status != rocblas_status_success || !info) return status;
  const hipError_t cleared = hipMemsetAsync(info, 0, sizeof *info, stream);
  return cleared == hipSuccess ? status : rocblas_status_internal_error;
}

#define HIPIFY_ROCSOLVER_CALLS(Upper, lower, Value, formQ, applyQ)                                \
  static inline rocblas_status hipifyRocsolver##Upper##getrf(                                     \
      rocblas_handle handle, int rows, int columns, Value *matrix, int ld, int *pivots,           \
      int *info) {                                                                                \
    if (!pivots) return rocsolver_##lower##getrf_npvt(handle, rows, columns, matrix, ld, info);   \
    return rocsolver_##lower##getrf(handle, rows, columns, matrix, ld, pivots, info);             \
  }                                                                                               \
  static inline rocblas_status hipifyRocsolver##Upper##getrfBatched(                              \
      rocblas_handle handle, int order, Value *const matrices[], int ld, int *pivots, int *info,  \
      int batches) {                                                                              \
    return pivots ? rocsolver_##lower##getrf_batched(handle, order, order, matrices, ld, pivots,  \
                                                     order, info, batches)                        \
                  : rocsolver_##lower##getrf_npvt_batched(handle, order, order, matrices, ld,     \
                                                          info, batches);                         \
  }                                                                                               \
  static inline rocblas_status hipifyRocsolver##Upper##getrs(                                     \
      rocblas_handle handle, rocblas_operation operation, int order, int sides,                   \
      const Value *factors, int ld, const int *pivots, Value *solution, int solutionLd,           \
      int *info) {                                                                                \
    const rocblas_status status = rocsolver_##lower##getrs(                                       \
        handle, operation, order, sides, (Value *)factors, ld, pivots, solution, solutionLd);     \
    return hipifyRocsolverClearInfo(handle, status, info);                                        \
  }                                                                                               \
  static inline rocblas_status hipifyRocsolver##Upper##potrs(                                     \
      rocblas_handle handle, rocblas_fill fill, int order, int sides, const Value *factor,        \
      int ld, Value *solution, int solutionLd, int *info) {                                       \
    const rocblas_status status = rocsolver_##lower##potrs(                                       \
        handle, fill, order, sides, (Value *)factor, ld, solution, solutionLd);                   \
    return hipifyRocsolverClearInfo(handle, status, info);                                        \
  }                                                                                               \
  static inline rocblas_status hipifyRocsolver##Upper##geqrf(                                     \
      rocblas_handle handle, int rows, int columns, Value *matrix, int ld, Value *tau,            \
      int *info) {                                                                                \
    const rocblas_status status =                                                                 \
        rocsolver_##lower##geqrf(handle, rows, columns, matrix, ld, tau);                         \
    return hipifyRocsolverClearInfo(handle, status, info);                                        \
  }                                                                                               \
  static inline rocblas_status hipifyRocsolver##Upper##formQ(                                     \
      rocblas_handle handle, int rows, int columns, int reflectors, Value *matrix, int ld,        \
      const Value *tau, int *info) {                                                              \
    const rocblas_status status =                                                                 \
        rocsolver_##lower##formQ(handle, rows, columns, reflectors, matrix, ld, (Value *)tau);    \
    return hipifyRocsolverClearInfo(handle, status, info);                                        \
  }                                                                                               \
  static inline rocblas_status hipifyRocsolver##Upper##applyQ(                                    \
      rocblas_handle handle, rocblas_side side, rocblas_operation operation, int rows,            \
      int columns, int reflectors, const Value *factors, int ld, const Value *tau,                \
      Value *product, int productLd, int *info) {                                                 \
    const rocblas_status status =                                                                 \
        rocsolver_##lower##applyQ(handle, side, operation, rows, columns, reflectors,             \
                                  (Value *)factors, ld, (Value *)tau, product, productLd);        \
    return hipifyRocsolverClearInfo(handle, status, info);                                        \
  }

HIPIFY_ROCSOLVER_CALLS(S, s, float, orgqr, ormqr)
HIPIFY_ROCSOLVER_CALLS(D, d, double, orgqr, ormqr)
HIPIFY_ROCSOLVER_CALLS(C, c, rocblas_float_complex, ungqr, unmqr)
HIPIFY_ROCSOLVER_CALLS(Z, z, rocblas_double_complex, ungqr, unmqr)
#undef HIPIFY_ROCSOLVER_CALLS

#endif
