// The special functions that nvcc gives host code, and the float overloads that HIP would compute
// in double. Host results are as accurate as a C library's, not identical to NVIDIA's.
#ifndef HIPIFY_SPECIAL_MATH_H
#define HIPIFY_SPECIAL_MATH_H

#include "bits.h"

#ifdef __HIP__
namespace hipify {
namespace detail {

constexpr double half_turn = 3.14159265358979323846, root_two = 1.41421356237309504880;
constexpr double root_pi = 1.77245385090551602730;

// sin(pi * (value + quarter_turns / 2)), reduced exactly so that whole and half values give exact results.
inline double sine_of_turns(double value, int quarter_turns) {
  int quadrant = 0;
  const double angle = half_turn * ::remquo(value, 0.5, &quadrant);
  quadrant += quarter_turns;
  const double sine = quadrant & 1 ? ::cos(angle) : ::sin(angle);
  if (sine == 0) return quarter_turns ? 0.0 : ::copysign(0.0, value);
  return quadrant & 2 ? -sine : sine;
}

// exp(value^2) * erfc(value)
inline double scaled_erfc(double value) {
  if (value > 25) {  // erfc is about to underflow, and its continued fraction has converged
    double fraction = value;
    for (int term = 12; term > 0; --term) fraction = value + 0.5 * term / fraction;
    return 1 / root_pi / fraction;
  }
  if (value < -27) return HUGE_VAL;
  const double square = value * value;
  return ::exp(square) * (1 + ::fma(value, value, -square)) * ::erfc(value);
}

// Newton's method on erf, for |value| <= 0.5.
inline double inverse_erf_near_zero(double value) {
  double root = value * (root_pi / 2);
  for (int step = 0; step < 6 && value != 0; ++step) root -= (::erf(root) - value) * (root_pi / 2) * ::exp(root * root);
  return root;
}

inline double inverse_erfc(double value) {
  if (value > 1.5) return -inverse_erfc(2 - value);
  if (value >= 0.5) return inverse_erf_near_zero(1 - value);
  const double logarithm = ::log(value);
  double root = ::sqrt(-logarithm);
  // Newton's method on log(erfc), which stays in range for the smallest values.
  for (int step = 0; step < 8 && value > 0; ++step) {
    const double scaled = scaled_erfc(root);
    root += (::log(scaled) - ::fma(root, root, logarithm)) * scaled * (root_pi / 2);
  }
  return root;
}

inline double inverse_erf(double value) {
  return ::fabs(value) <= 0.5 ? inverse_erf_near_zero(value) : ::copysign(inverse_erfc(1 - ::fabs(value)), value);
}

}  // namespace detail
}  // namespace hipify

#define HIPIFY_HOST_MATH(name, result)                                                      \
  HIPIFY_HOST_FALLBACK double(name)(double value) { return result; }                        \
  HIPIFY_HOST_FALLBACK float(name##f)(float value) { return float((name)(double(value))); } \
  HIPIFY_FALLBACK float(name)(float value) { return (name##f)(value); }

HIPIFY_HOST_MATH(rcbrt, 1 / ::cbrt(value))
HIPIFY_HOST_MATH(sinpi, hipify::detail::sine_of_turns(value, 0))
HIPIFY_HOST_MATH(cospi, hipify::detail::sine_of_turns(value, 1))
HIPIFY_HOST_MATH(erfinv, hipify::detail::inverse_erf(value))
HIPIFY_HOST_MATH(erfcinv, hipify::detail::inverse_erfc(value))
HIPIFY_HOST_MATH(erfcx, hipify::detail::scaled_erfc(value))
HIPIFY_HOST_MATH(normcdf, double(::erfcl(value / -1.41421356237309504880L) / 2))
HIPIFY_HOST_MATH(normcdfinv, -hipify::detail::root_two* hipify::detail::inverse_erfc(2 * value))

HIPIFY_HOST_FALLBACK void(sincospi)(double value, double* sine, double* cosine) {
  *sine = (sinpi)(value);
  *cosine = (cospi)(value);
}
HIPIFY_HOST_FALLBACK void(sincospif)(float value, float* sine, float* cosine) {
  *sine = (sinpif)(value);
  *cosine = (cospif)(value);
}
HIPIFY_FALLBACK void(sincospi)(float value, float* sine, float* cosine) { (sincospif)(value, sine, cosine); }

#undef HIPIFY_HOST_MATH

#endif
#endif
