// PTX's approximate instructions. The results are within PTX's error bounds, but are not NVIDIA's bits.
#ifndef HIPIFY_PTX_APPROXIMATE_H
#define HIPIFY_PTX_APPROXIMATE_H

#include "ptx_float.h"

#ifdef __cplusplus
namespace hipify {
namespace ptx {

// AMD's instructions are accurate to 1 ulp and flush subnormals, so they implement the .ftz forms.
#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)
#define HIPIFY_APPROXIMATE(instruction, result) (how.has(ftz) ? __builtin_amdgcn_##instruction(value) : result)
#else
#define HIPIFY_APPROXIMATE(instruction, result) result
#endif

#define HIPIFY_UNARY(name, result)                                             \
  HIPIFY_HOST_DEVICE reg<float> name(reg<float> operand, modifiers how = {}) { \
    const float value = detail::flushed(operand, how);                         \
    return detail::finished<float>(result, how);                               \
  }

HIPIFY_UNARY(approximate_ex2, HIPIFY_APPROXIMATE(exp2f, ::exp2f(value)))
HIPIFY_UNARY(approximate_lg2, HIPIFY_APPROXIMATE(logf, ::log2f(value)))
HIPIFY_UNARY(approximate_rcp, HIPIFY_APPROXIMATE(rcpf, 1 / value))
HIPIFY_UNARY(approximate_rsqrt, HIPIFY_APPROXIMATE(rsqf, 1 / __builtin_sqrtf(value)))
HIPIFY_UNARY(approximate_sqrt, HIPIFY_APPROXIMATE(sqrtf, __builtin_sqrtf(value)))
HIPIFY_UNARY(approximate_sin, ::sinf(value))
HIPIFY_UNARY(approximate_cos, ::cosf(value))
HIPIFY_UNARY(approximate_tanh, ::tanhf(value))

#undef HIPIFY_UNARY
#undef HIPIFY_APPROXIMATE

// PTX multiplies by the reciprocal, which is zero for a divisor above 2^126.
HIPIFY_HOST_DEVICE reg<float> approximate_div(reg<float> dividend, reg<float> divisor, modifiers how = {}) {
  if (::fabsf(divisor.value) > reg<float>(0x7e800000).value)
    return mul_real<float>(dividend, copy_sign<float>(divisor, 0.0f), how);
  return div_real<float>(dividend, divisor, how);
}

// The .ftz.f64 forms use only the upper word of the operand and of the result, and flush subnormals.
HIPIFY_HOST_DEVICE double truncate_double(reg<unsigned long long> bits) {
  return reg<double>(bits.value & (bits.value << 1 >> 53 == 0 ? 1ull << 63 : ~0ull << 32));
}

HIPIFY_HOST_DEVICE reg<double> approximate_rcp_double(reg<double> operand) {
  return truncate_double(1 / truncate_double(operand));
}

HIPIFY_HOST_DEVICE reg<double> approximate_rsqrt_double(reg<double> operand, modifiers how = {}) {
  return how.has(ftz) ? truncate_double(1 / ::sqrt(truncate_double(operand))) : 1 / ::sqrt(operand.value);
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
