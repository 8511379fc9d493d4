/* Compilation with NVRTC's options. They are translated when the program runs, since programs compute them. */
#ifndef HIPIFY_API_RTC_H
#define HIPIFY_API_RTC_H

#include <hip/hiprtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns hipRTC's flags for the option `name`, which has no leading dashes, or NULL to keep it. A final `%s` takes the
   rest of the option, which `value` then points to. hipRTC compiles for the current device unless it is given a GPU. */
static inline const char *hipifyFindRtcFlags(const char *name, const char **value) {
  static const char *const table[][2] = {
      {"use_fast_math", "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero -fno-hip-fp32-correctly-rounded-divide-sqrt"},
      {"ftz=true", "-fgpu-flush-denormals-to-zero"}, {"ftz=false", "-fno-gpu-flush-denormals-to-zero"},
      {"fmad=true", ""}, {"fmad=false", "-ffp-contract=off"}, {"prec-div=", ""}, {"prec-sqrt=", ""},
      {"rdc=true", "-fgpu-rdc"}, {"rdc=false", ""}, {"relocatable-device-code=true", "-fgpu-rdc"}, {"dc", "-fgpu-rdc"},
      {"gpu-architecture=compute_", ""}, {"gpu-architecture=sm_", ""}, {"arch=compute_", ""}, {"arch=sm_", ""},
      {"include-path=", "-I%s"}, {"define-macro=", "-D%s"}, {"undefine-macro=", "-U%s"}, {"pre-include=", "-include%s"},
      {"std=c++03", ""}, {"std=c++11", ""}, {"std=c++14", ""}, {"std=", "-std=%s"},
      {"lineinfo", "-gline-tables-only"}, {"generate-line-info", "-gline-tables-only"}, {"G", "-g"}, {"device-debug", "-g"},
      {"restrict", ""}, {"extra-device-vectorization", ""}, {"maxrregcount=", ""}, {"device-int128", ""},
      {"diag-suppress=", ""}, {"disable-warnings", "-w"}, {"dopt=", ""}, {"minimal", ""}, {"ptxas-options=-v", ""}};
  for (size_t index = 0; index < sizeof table / sizeof *table; ++index) {
    const size_t length = strlen(table[index][0]);
    const int is_prefix = strchr("=_", table[index][0][length - 1]) != NULL;
    if (strncmp(name, table[index][0], length + !is_prefix) == 0) return *value = name + length, table[index][1];
  }
  return NULL;
}

static inline hiprtcResult hipifyRtcCompileProgram(hiprtcProgram program, int option_count, const char *const *options) {
  const char *const root = getenv("ROCM_PATH") ? getenv("ROCM_PATH") : "/opt/rocm";
  size_t size = strlen(root) + 16;
  if (option_count < 0 || (option_count > 0 && !options)) return HIPRTC_ERROR_INVALID_INPUT;
  for (int index = 0; index < option_count; ++index) size += strlen(options[index]) + 128;
  const char **const flags = (const char **)malloc((3 * option_count + 1) * sizeof *flags + size);
  if (!flags) return HIPRTC_ERROR_OUT_OF_MEMORY;
  char *next = (char *)(flags + 3 * option_count + 1);
  int flag_count = 0;
  for (int index = 0; index < option_count; ++index) {
    const char *value = "", *format = options[index][0] == '-' ? hipifyFindRtcFlags(options[index] + strspn(options[index], "-"), &value) : NULL;
    if (!format) flags[flag_count++] = options[index];
    while (format && *format) {
      const int length = (int)strcspn(format, " %");
      flags[flag_count++] = next;
      next += 1 + sprintf(next, "%.*s%s", length, format, format[length] == '%' ? value : "");
      format = format[length] == ' ' ? format + length + 1 : NULL;
    }
  }
  /* For the headers that hipRTC does not have built in. */
  sprintf(next, "-I%s/include", root);
  flags[flag_count++] = next;
  const hiprtcResult status = hiprtcCompileProgram(program, flag_count, flags);
  free(flags);
  return status;
}

#endif
