/* The driver calls that configure a module function and then launch it, and its cache hints. */
#ifndef HIPIFY_API_FUNCTION_H
#define HIPIFY_API_FUNCTION_H

#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <string.h>

typedef struct hipifyLaunchState {
  struct hipifyLaunchState *next;
  hipFunction_t function;
  unsigned int block[3], shared_bytes;
  size_t parameter_bytes;
  unsigned char parameters[4096];
} hipifyLaunchState;

/* One list for the whole program, since a function may be configured in one file and launched in another. */
#ifdef _WIN32
__declspec(selectany)
#else
__attribute__((weak))
#endif
hipifyLaunchState *hipifyLaunchStates = NULL;

/* Returns the state of `function`, which it creates on first use, or NULL if that fails. */
static inline hipifyLaunchState *hipifyGetLaunchState(hipFunction_t function) {
  hipifyLaunchState *state = __atomic_load_n(&hipifyLaunchStates, __ATOMIC_ACQUIRE);
  while (state && state->function != function) state = state->next;
  if (state || !function) return state;
  state = (hipifyLaunchState *)calloc(1, sizeof *state);
  if (!state) return NULL;
  state->function = function;
  while (!__atomic_compare_exchange_n(&hipifyLaunchStates, &state->next, state, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {}
  return state;
}

static inline hipError_t hipifyFuncSetBlockShape(hipFunction_t function, int x, int y, int z) {
  hipifyLaunchState *state = hipifyGetLaunchState(function);
  if (!state || x < 1 || y < 1 || z < 1) return hipErrorInvalidValue;
  state->block[0] = x, state->block[1] = y, state->block[2] = z;
  return hipSuccess;
}

static inline hipError_t hipifyFuncSetSharedSize(hipFunction_t function, unsigned int bytes) {
  hipifyLaunchState *state = hipifyGetLaunchState(function);
  if (state) state->shared_bytes = bytes;
  return state ? hipSuccess : hipErrorInvalidValue;
}

static inline hipError_t hipifyParamSetSize(hipFunction_t function, unsigned int bytes) {
  hipifyLaunchState *state = hipifyGetLaunchState(function);
  if (!state || bytes > sizeof state->parameters) return hipErrorInvalidValue;
  state->parameter_bytes = bytes;
  return hipSuccess;
}

static inline hipError_t hipifyParamSetv(hipFunction_t function, int offset, void *value, unsigned int bytes) {
  hipifyLaunchState *state = hipifyGetLaunchState(function);
  if (!state || offset < 0 || (size_t)offset + bytes > sizeof state->parameters) return hipErrorInvalidValue;
  memcpy(state->parameters + offset, value, bytes);
  return hipSuccess;
}

static inline hipError_t hipifyParamSeti(hipFunction_t function, int offset, unsigned int value) {
  return hipifyParamSetv(function, offset, &value, sizeof value);
}

static inline hipError_t hipifyParamSetf(hipFunction_t function, int offset, float value) {
  return hipifyParamSetv(function, offset, &value, sizeof value);
}

static inline hipError_t hipifyLaunchGridAsync(hipFunction_t function, int width, int height, hipStream_t stream) {
  hipifyLaunchState *state = hipifyGetLaunchState(function);
  if (!state) return hipErrorInvalidValue;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, state->parameters, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &state->parameter_bytes, HIP_LAUNCH_PARAM_END};
  return hipModuleLaunchKernel(function, width, height, 1, state->block[0], state->block[1], state->block[2],
                               state->shared_bytes, stream, NULL, extra);
}

static inline hipError_t hipifyLaunchGrid(hipFunction_t function, int width, int height) {
  return hipifyLaunchGridAsync(function, width, height, NULL);
}

static inline hipError_t hipifyLaunch(hipFunction_t function) { return hipifyLaunchGrid(function, 1, 1); }

/* In CUDA too, these two are preferences that a GPU with a fixed configuration ignores. */
static inline hipError_t hipifyFuncSetCacheConfig(hipFunction_t function, hipFuncCache_t config) {
  return function && config <= hipFuncCachePreferEqual ? hipSuccess : hipErrorInvalidValue;
}

static inline hipError_t hipifyFuncSetSharedMemConfig(hipFunction_t function, hipSharedMemConfig config) {
  return function && config <= hipSharedMemBankSizeEightByte ? hipSuccess : hipErrorInvalidValue;
}

#endif
