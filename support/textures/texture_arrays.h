/* CUDA arrays in ordinary device memory, for a GPU that has no texture units or refuses the array. Also valid C.
 *
 * Each function takes HIP's own arrays too. The handle of a software array has its lowest bit set. */
#ifndef HIPIFY_TEXTURE_ARRAYS_H
#define HIPIFY_TEXTURE_ARRAYS_H

#include <hip/hip_runtime_api.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
#define HIPIFY_DEFAULT(value) = value
#else
#define HIPIFY_DEFAULT(value)
#endif

typedef struct hipifyArray {
  char *data;
  struct hipChannelFormatDesc format;
  struct hipExtent extent;
  unsigned flags;
  size_t element_size, pitch, row_count;
} hipifyArray;

static inline hipifyArray *hipifyFindSoftwareArray(hipArray_const_t array) {
  return (uintptr_t)array & 1 ? (hipifyArray *)((uintptr_t)array - 1) : NULL;
}

static inline int hipifyHasTextureUnits(void) {
#ifdef __HIP_PLATFORM_NVIDIA__
  return 1;
#else
  int device = 0, has_units = 1;
  return hipGetDevice(&device) != hipSuccess ||
         hipDeviceGetAttribute(&has_units, hipDeviceAttributeImageSupport, device) != hipSuccess || has_units;
#endif
}

/* Whether the software form has to stand in for a call that returned `status`. The error is then cleared. */
static inline int hipifyIsRefused(hipError_t status) {
#ifdef __HIP_PLATFORM_NVIDIA__
  return (void)status, 0;
#else
  return (status == hipErrorNotSupported || status == hipErrorInvalidValue) && ((void)hipGetLastError(), 1);
#endif
}

static inline size_t hipifyGetElementSize(const struct hipChannelFormatDesc *format) {
  const int has_valid_channels = (format->x == 8 || format->x == 16 || format->x == 32) && format->w == format->z &&
                                 (format->y == format->x || format->y == 0) && (format->z == format->y || format->z == 0);
  return has_valid_channels ? (size_t)(format->x + format->y + format->z + format->w) / 8 : 0;
}

static inline hipError_t hipifyMallocSoftwareArray(hipArray_t *array, const struct hipChannelFormatDesc *format,
                                                   struct hipExtent extent, unsigned flags) {
  if (!array || !format || !extent.width || !hipifyGetElementSize(format)) return hipErrorInvalidValue;
  hipifyArray *const created = (hipifyArray *)malloc(sizeof *created);
  if (!created) return hipErrorOutOfMemory;
  created->format = *format, created->extent = extent, created->flags = flags;
  created->element_size = hipifyGetElementSize(format), created->pitch = extent.width * created->element_size;
  created->row_count = extent.height ? extent.height : 1;
  const hipError_t status =
      hipMalloc((void **)&created->data, created->pitch * created->row_count * (extent.depth ? extent.depth : 1));
  if (status == hipSuccess) *array = (hipArray_t)((uintptr_t)created + 1);
  else free(created);
  return status;
}

static inline hipError_t hipifyMalloc3DArray(hipArray_t *array, const struct hipChannelFormatDesc *format,
                                             struct hipExtent extent, unsigned flags HIPIFY_DEFAULT(0)) {
  if (hipifyHasTextureUnits()) {
    const hipError_t status = hipMalloc3DArray(array, format, extent, flags);
    if (!hipifyIsRefused(status)) return status;
  }
  return hipifyMallocSoftwareArray(array, format, extent, flags);
}

static inline hipError_t hipifyMallocArray(hipArray_t *array, const struct hipChannelFormatDesc *format, size_t width,
                                           size_t height HIPIFY_DEFAULT(0), unsigned flags HIPIFY_DEFAULT(0)) {
  if (hipifyHasTextureUnits()) {
    const hipError_t status = hipMallocArray(array, format, width, height, flags);
    if (!hipifyIsRefused(status)) return status;
  }
  return hipifyMallocSoftwareArray(array, format, make_hipExtent(width, height, 0), flags);
}

static inline hipError_t hipifyFreeArray(hipArray_t array) {
  hipifyArray *const software = hipifyFindSoftwareArray(array);
  if (!software) return array ? hipFreeArray(array) : hipSuccess;
  const hipError_t status = hipFree(software->data);
  free(software);
  return status;
}

static inline hipError_t hipifyArrayGetInfo(struct hipChannelFormatDesc *format, struct hipExtent *extent, unsigned *flags,
                                            hipArray_t array) {
  const hipifyArray *const software = hipifyFindSoftwareArray(array);
  if (!software) return hipArrayGetInfo(format, extent, flags, array);
  if (format) *format = software->format;
  if (extent) *extent = software->extent;
  if (flags) *flags = software->flags;
  return hipSuccess;
}

static inline hipError_t hipifyGetChannelDesc(struct hipChannelFormatDesc *format, hipArray_const_t array) {
  return hipifyFindSoftwareArray(array) ? hipifyArrayGetInfo(format, NULL, NULL, (hipArray_t)array) : hipGetChannelDesc(format, array);
}

/* Returns the address of a rectangle whose columns count bytes, or NULL if the array does not contain it. */
static inline char *hipifyFindRectangle(const hipifyArray *array, size_t column, size_t row, size_t width, size_t height) {
  return column + width <= array->pitch && row + height <= array->row_count ? array->data + row * array->pitch + column : NULL;
}

/* Defines the synchronous or asynchronous copies. The last two arguments are the stream parameter and argument. */
#define HIPIFY_ARRAY_COPIES(suffix, parameter, argument)                                                                   \
  static inline hipError_t hipifyMemcpy2DToArray##suffix(hipArray_t array, size_t column, size_t row, const void *source,  \
                                                         size_t pitch, size_t width, size_t height, hipMemcpyKind kind parameter) { \
    const hipifyArray *const software = hipifyFindSoftwareArray(array);                                                    \
    if (!software) return hipMemcpy2DToArray##suffix(array, column, row, source, pitch, width, height, kind argument);     \
    char *const target = hipifyFindRectangle(software, column, row, width, height);                                        \
    return target ? hipMemcpy2D##suffix(target, software->pitch, source, pitch, width, height, kind argument) : hipErrorInvalidValue; \
  }                                                                                                                        \
  static inline hipError_t hipifyMemcpy2DFromArray##suffix(void *target, size_t pitch, hipArray_const_t array, size_t column, \
                                                           size_t row, size_t width, size_t height, hipMemcpyKind kind parameter) { \
    const hipifyArray *const software = hipifyFindSoftwareArray(array);                                                    \
    if (!software) return hipMemcpy2DFromArray##suffix(target, pitch, array, column, row, width, height, kind argument);   \
    const char *const source = hipifyFindRectangle(software, column, row, width, height);                                  \
    return source ? hipMemcpy2D##suffix(target, pitch, source, software->pitch, width, height, kind argument) : hipErrorInvalidValue; \
  }                                                                                                                        \
  static inline hipError_t hipifyMemcpy3D##suffix(const struct hipMemcpy3DParms *copy parameter) {                         \
    struct hipMemcpy3DParms linear_copy;                                                                                   \
    if (!copy) return hipErrorInvalidValue;                                                                                \
    linear_copy = *copy;                                                                                                   \
    return hipifyReplaceSoftwareArrays(&linear_copy) ? hipMemcpy3D##suffix(&linear_copy argument) : hipErrorInvalidValue;  \
  }

/* Makes one side of a copy a pointer, if it is a software array. Returns 0 if `extent` exceeds that array. */
static inline int hipifyReplaceSoftwareArray(hipArray_t *array, struct hipPitchedPtr *pointer, struct hipPos *position,
                                             struct hipExtent extent, size_t *element_size) {
  const hipifyArray *const software = hipifyFindSoftwareArray(*array);
  if (!software) return 1;
  *array = NULL, *element_size = software->element_size, position->x *= software->element_size;
  *pointer = make_hipPitchedPtr(software->data, software->pitch, software->extent.width, software->row_count);
  return hipifyFindRectangle(software, position->x, position->y, extent.width * software->element_size, extent.height) &&
         position->z + extent.depth <= (software->extent.depth ? software->extent.depth : 1);
}

/* The width of a copy counts elements if an array takes part, and bytes otherwise. */
static inline int hipifyReplaceSoftwareArrays(struct hipMemcpy3DParms *copy) {
  size_t element_size = 1;
  const int is_valid = hipifyReplaceSoftwareArray(&copy->srcArray, &copy->srcPtr, &copy->srcPos, copy->extent, &element_size) &&
                       hipifyReplaceSoftwareArray(&copy->dstArray, &copy->dstPtr, &copy->dstPos, copy->extent, &element_size);
  if (!copy->srcArray && !copy->dstArray) copy->extent.width *= element_size;
  return is_valid;
}

#define HIPIFY_STREAM_PARAMETER , hipStream_t stream HIPIFY_DEFAULT(0)
#define HIPIFY_STREAM_ARGUMENT , stream
HIPIFY_ARRAY_COPIES(, , )
HIPIFY_ARRAY_COPIES(Async, HIPIFY_STREAM_PARAMETER, HIPIFY_STREAM_ARGUMENT)
#undef HIPIFY_STREAM_ARGUMENT
#undef HIPIFY_STREAM_PARAMETER
#undef HIPIFY_ARRAY_COPIES

/* Copies `size` bytes that start at a column and continue through the following rows, to the array or from it. */
static inline hipError_t hipifyCopyArrayRange(int is_upload, hipArray_const_t array, size_t column, size_t row, char *memory,
                                              size_t size, hipMemcpyKind kind, hipStream_t stream) {
  struct hipChannelFormatDesc format;
  struct hipExtent extent;
  unsigned flags;
  hipError_t status = hipifyArrayGetInfo(&format, &extent, &flags, (hipArray_t)array);
  while (status == hipSuccess && size != 0) {
    const size_t pitch = extent.width * hipifyGetElementSize(&format);
    if (column >= pitch) return hipErrorInvalidValue;
    const size_t width = size < pitch - column ? size : pitch - column, height = width == pitch ? size / pitch : 1;
    status = is_upload ? hipifyMemcpy2DToArrayAsync((hipArray_t)array, column, row, memory, width, width, height, kind, stream)
                       : hipifyMemcpy2DFromArrayAsync(memory, width, array, column, row, width, height, kind, stream);
    memory += width * height, size -= width * height, row += height, column = 0;
  }
  return status;
}

static inline hipError_t hipifyMemcpyToArrayAsync(hipArray_t array, size_t column, size_t row, const void *source, size_t size,
                                                  hipMemcpyKind kind, hipStream_t stream HIPIFY_DEFAULT(0)) {
  return hipifyCopyArrayRange(1, array, column, row, (char *)source, size, kind, stream);
}

static inline hipError_t hipifyMemcpyFromArrayAsync(void *target, hipArray_const_t array, size_t column, size_t row, size_t size,
                                                    hipMemcpyKind kind, hipStream_t stream HIPIFY_DEFAULT(0)) {
  return hipifyCopyArrayRange(0, array, column, row, (char *)target, size, kind, stream);
}

static inline hipError_t hipifyMemcpyToArray(hipArray_t array, size_t column, size_t row, const void *source, size_t size,
                                             hipMemcpyKind kind) {
  const hipError_t status = hipifyMemcpyToArrayAsync(array, column, row, source, size, kind, 0);
  return status == hipSuccess ? hipStreamSynchronize(0) : status;
}

static inline hipError_t hipifyMemcpyFromArray(void *target, hipArray_const_t array, size_t column, size_t row, size_t size,
                                               hipMemcpyKind kind) {
  const hipError_t status = hipifyMemcpyFromArrayAsync(target, array, column, row, size, kind, 0);
  return status == hipSuccess ? hipStreamSynchronize(0) : status;
}

static inline hipError_t hipifyMemcpy2DArrayToArray(hipArray_t target, size_t target_column, size_t target_row, hipArray_const_t source,
                                                    size_t column, size_t row, size_t width, size_t height,
                                                    hipMemcpyKind kind HIPIFY_DEFAULT(hipMemcpyDeviceToDevice)) {
  const hipifyArray *const from = hipifyFindSoftwareArray(source), *const into = hipifyFindSoftwareArray(target);
  if (!from && !into) return hipMemcpy2DArrayToArray(target, target_column, target_row, source, column, row, width, height, kind);
  char *const memory = from ? hipifyFindRectangle(from, column, row, width, height)
                            : hipifyFindRectangle(into, target_column, target_row, width, height);
  if (!memory) return hipErrorInvalidValue;
  return from ? hipifyMemcpy2DToArray(target, target_column, target_row, memory, from->pitch, width, height, kind)
              : hipifyMemcpy2DFromArray(memory, into->pitch, source, column, row, width, height, kind);
}

#endif
