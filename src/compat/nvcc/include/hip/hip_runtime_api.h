/* Removes the [[nodiscard]] and deprecation attributes that CUDA's API lacks, since -Werror would reject valid code. */
#pragma GCC system_header
#include <hip/hip_common.h>
#pragma push_macro("nodiscard")
#pragma push_macro("deprecated")
#define nodiscard maybe_unused
#define deprecated(message) unused
#include_next <hip/hip_runtime_api.h>
#pragma pop_macro("deprecated")
#pragma pop_macro("nodiscard")
