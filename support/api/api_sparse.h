/* Buffer size queries that write an int in cuSPARSE and a size_t in hipSPARSE. */
#ifndef HIPIFY_API_SPARSE_H
#define HIPIFY_API_SPARSE_H

#include <hipsparse/hipsparse.h>
#include <limits.h>

static inline hipsparseStatus_t hipifySparseNarrow(hipsparseStatus_t status, size_t wide,
                                                   int *bytes) {
  if (status != HIPSPARSE_STATUS_SUCCESS) return status;
  if (!bytes) return HIPSPARSE_STATUS_INVALID_VALUE;
  if (wide > INT_MAX) return HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES;
  *bytes = (int)wide;
  return status;
}

#define HIPIFY_SPARSE_SIZE_QUERIES(toBlocks, transpose, Value)                                   \
  static inline hipsparseStatus_t hipifySparse##toBlocks(                                        \
      hipsparseHandle_t handle, hipsparseDirection_t direction, int rows, int columns,           \
      hipsparseMatDescr_t matrix, const Value *values, const int *offsets, const int *indices,   \
      int blockRows, int blockColumns, int *bytes) {                                             \
    size_t wide = 0;                                                                             \
    hipsparseStatus_t status = hipsparse##toBlocks(handle, direction, rows, columns, matrix,     \
                                                   values, offsets, indices, blockRows,          \
                                                   blockColumns, &wide);                         \
    return hipifySparseNarrow(status, wide, bytes);                                              \
  }                                                                                              \
  static inline hipsparseStatus_t hipifySparse##transpose(                                       \
      hipsparseHandle_t handle, int rows, int columns, int blocks, const Value *values,          \
      const int *offsets, const int *indices, int blockRows, int blockColumns, int *bytes) {     \
    size_t wide = 0;                                                                             \
    hipsparseStatus_t status = hipsparse##transpose(handle, rows, columns, blocks, values,       \
                                                    offsets, indices, blockRows, blockColumns,   \
                                                    &wide);                                      \
    return hipifySparseNarrow(status, wide, bytes);                                              \
  }

HIPIFY_SPARSE_SIZE_QUERIES(Scsr2gebsr_bufferSize, Sgebsr2gebsc_bufferSize, float)
HIPIFY_SPARSE_SIZE_QUERIES(Dcsr2gebsr_bufferSize, Dgebsr2gebsc_bufferSize, double)
HIPIFY_SPARSE_SIZE_QUERIES(Ccsr2gebsr_bufferSize, Cgebsr2gebsc_bufferSize, hipComplex)
HIPIFY_SPARSE_SIZE_QUERIES(Zcsr2gebsr_bufferSize, Zgebsr2gebsc_bufferSize, hipDoubleComplex)
#undef HIPIFY_SPARSE_SIZE_QUERIES

#endif
