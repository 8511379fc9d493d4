// PTX's approximate instructions. A case gives 0 if its result is within the error bound, and otherwise the result.
#include <cmath>

#include "harness.h"

ANYWHERE double flush_subnormal(double value, bool flush, double least_normal = 0x1p-126) {
  return flush && fabs(value) < least_normal ? copysign(0.0, value) : value;
}

// The bounds are 2^-relative_bits and, unless absolute_bits is 0, 2^-absolute_bits. `rounded` is `exact` in the result's type.
ANYWHERE u64 check_bound(double result, double exact, double rounded, int relative_bits, int absolute_bits, double slack) {
  const double bound = fmax(fmax(ldexp(fabs(exact), -relative_bits), absolute_bits ? ldexp(1.0, -absolute_bits) : 0), slack);
  const bool is_special = rounded - rounded != 0 || (exact == 0 && !absolute_bits);
  return (is_special ? outcome(result) == outcome(rounded) : fabs(result - exact) <= bound) ? 0 : outcome(result) | 1;
}

// The bound of sin and cos holds in [-pi, pi].
ANYWHERE float limit_angle(float angle) { return fabsf(angle) > 3.14f && angle - angle == 0 ? 3 / angle : angle; }

// Returns the cosine if `first_power` is 0, and the sine if it is 1.
ANYWHERE double sum_taylor_series(double angle, int first_power) {
  double term = first_power ? angle : 1, sum = angle - angle;
  for (int power = first_power; power < 24; power += 2) sum += term, term *= -angle * angle / ((power + 1) * (power + 2));
  return sum;
}

// div.approx multiplies by the reciprocal, which is 0 for a divisor above 2^126.
ANYWHERE double divide_approximately(double dividend, double divisor) {
  return fabs(divisor) > 0x1p126 ? dividend * copysign(0.0, divisor) : dividend / divisor;
}

#define SINGLE(name, flush, operand, exact, relative_bits, absolute_bits, ...)                              \
  RUN(name, const float first = operand; float out; __VA_ARGS__;                                            \
      const double x = flush_subnormal(first, flush), y = flush_subnormal(in.f[1], flush); (void)y;         \
      if (flush && out != 0 && fabsf(out) < 0x1p-126f) return 2;                                            \
      return check_bound(out, exact, float(exact), relative_bits, absolute_bits, flush ? 0x1.00001p-126 : 0x1p-148);)
#define NARROW(name, Real, operand, exact, relative_bits, absolute_bits, ...) \
  RUN(name, const double x = float(operand); __VA_ARGS__;                     \
      return check_bound(float(as<Real>(u16(bits))), exact, float(Real(float(exact))), relative_bits, absolute_bits, 0);)
// With .ftz, these instructions use only the upper word of the operand, and clear the lower word of the result.
#define DOUBLE(name, flush, exact, relative_bits, ...)                                                \
  RUN(name, const double operand = flush ? as<double>(as<u64>(in.d[0]) >> 32 << 32) : in.d[0];        \
      const double x = flush_subnormal(operand, flush, 0x1p-1022); double out; __VA_ARGS__;           \
      if (flush && u32(as<u64>(out)) != 0) return 2;                                                  \
      return check_bound(out, exact, exact, relative_bits, 0, 0x1p-1022);)

void cases(Recorder &recorder) {
  SINGLE("ex2.approx.f32", false, in.f[0], exp2(x), 22, 0, asm("ex2.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("ex2.approx.ftz.f32", true, in.f[0], exp2(x), 22, 0, asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("lg2.approx.f32", false, in.f[0], log2(x), 22, 22, asm("lg2.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("lg2.approx.ftz.f32", true, in.f[0], log2(x), 22, 22, asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("rcp.approx.f32", false, in.f[0], 1 / x, 23, 0, asm("rcp.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("rcp.approx.ftz.f32", true, in.f[0], 1 / x, 23, 0, asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("rsqrt.approx.f32", false, in.f[0], 1 / sqrt(x), 22, 0, asm("rsqrt.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("rsqrt.approx.ftz.f32", true, in.f[0], 1 / sqrt(x), 22, 0, asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("sqrt.approx.f32", false, in.f[0], sqrt(x), 23, 0, asm("sqrt.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("sqrt.approx.ftz.f32", true, in.f[0], sqrt(x), 23, 0, asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("div.full.f32", false, in.f[0], x / y, 22, 0, asm("div.full.f32 %0, %1, %2;" : "=f"(out) : "f"(first), "f"(in.f[1])))
  SINGLE("div.full.ftz.f32", true, in.f[0], x / y, 22, 0, asm("div.full.ftz.f32 %0, %1, %2;" : "=f"(out) : "f"(first), "f"(in.f[1])))
  SINGLE("div.approx.f32", false, in.f[0], divide_approximately(x, y), 22, 0, asm("div.approx.f32 %0, %1, %2;" : "=f"(out) : "f"(first), "f"(in.f[1])))
  SINGLE("div.approx.ftz.f32", true, in.f[0], divide_approximately(x, y), 22, 0, asm("div.approx.ftz.f32 %0, %1, %2;" : "=f"(out) : "f"(first), "f"(in.f[1])))
  SINGLE("sin.approx.f32", false, limit_angle(in.f[0]), sum_taylor_series(x, 1), 20, 20, asm("sin.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("sin.approx.ftz.f32", true, limit_angle(in.f[0]), sum_taylor_series(x, 1), 20, 20, asm("sin.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("cos.approx.f32", false, limit_angle(in.f[0]), sum_taylor_series(x, 0), 20, 20, asm("cos.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("cos.approx.ftz.f32", true, limit_angle(in.f[0]), sum_taylor_series(x, 0), 20, 20, asm("cos.approx.ftz.f32 %0, %1;" : "=f"(out) : "f"(first)))
  SINGLE("tanh.approx.f32", false, in.f[0], tanh(x), 11, 0, asm("tanh.approx.f32 %0, %1;" : "=f"(out) : "f"(first)))
  NARROW("ex2.approx.f16", __half, in.h[0], exp2(x), 9, 24, u16 bits; asm("ex2.approx.f16 %0, %1;" : "=h"(bits) : "h"(as<u16>(in.h[0]))))
  NARROW("ex2.approx.f16x2", __half, in.h[1], exp2(x), 9, 24, u32 bits; asm("ex2.approx.f16x2 %0, %1;" : "=r"(bits) : "r"(as<u32>(in.h2[0]))); bits >>= 16)
  NARROW("ex2.approx.ftz.bf16", bfloat, in.b[0], exp2(x), 7, 125, u16 bits; asm("ex2.approx.ftz.bf16 %0, %1;" : "=h"(bits) : "h"(as<u16>(in.b[0]))))
  NARROW("ex2.approx.ftz.bf16x2", bfloat, in.b[1], exp2(x), 7, 125, u32 bits; asm("ex2.approx.ftz.bf16x2 %0, %1;" : "=r"(bits) : "r"(as<u32>(in.b2[0]))); bits >>= 16)
  NARROW("tanh.approx.f16", __half, in.h[0], tanh(x), 10, 10, u16 bits; asm("tanh.approx.f16 %0, %1;" : "=h"(bits) : "h"(as<u16>(in.h[0]))))
  NARROW("tanh.approx.f16x2", __half, in.h[1], tanh(x), 10, 10, u32 bits; asm("tanh.approx.f16x2 %0, %1;" : "=r"(bits) : "r"(as<u32>(in.h2[0]))); bits >>= 16)
  NARROW("tanh.approx.bf16", bfloat, in.b[0], tanh(x), 7, 7, u16 bits; asm("tanh.approx.bf16 %0, %1;" : "=h"(bits) : "h"(as<u16>(in.b[0]))))
  NARROW("tanh.approx.bf16x2", bfloat, in.b[1], tanh(x), 7, 7, u32 bits; asm("tanh.approx.bf16x2 %0, %1;" : "=r"(bits) : "r"(as<u32>(in.b2[0]))); bits >>= 16)
  DOUBLE("rcp.approx.ftz.f64", true, 1 / x, 19, asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(out) : "d"(operand)))
  DOUBLE("rsqrt.approx.ftz.f64", true, 1 / sqrt(x), 19, asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(out) : "d"(operand)))
  DOUBLE("rsqrt.approx.f64", false, 1 / sqrt(x), 50, asm("rsqrt.approx.f64 %0, %1;" : "=d"(out) : "d"(operand)))
}
