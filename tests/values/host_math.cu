// The math that nvcc gives host code. It is not exact there either, so this checks it against identities
// and edge values.
#include <cmath>
#include <cstdio>

static int wrong = 0;

static void expect(const char *text, double got, double wanted, double tolerance) {
  const bool same = got == wanted ? std::signbit(got) == std::signbit(wanted) : std::isnan(got) && std::isnan(wanted);
  if (same || std::fabs(got - wanted) < tolerance * std::fabs(wanted)) return;
  std::printf("%s is %.17g, not %.17g\n", text, got, wanted);
  ++wrong;
}

#define NEAR(got, wanted, tolerance) expect(#got, got, wanted, tolerance)
#define EXACT(got, wanted) expect(#got, got, wanted, 0)

// Functions for both sides must reach the host's forms.
__host__ __device__ float on_both(float value) { return rsqrtf(value) + rsqrt(value) + sinpi(value) + max(value, 4.5f); }

int main() {
  const long double pi = std::acos(-1.0L);
  for (double value = -0.9995; value < 1; value += 0.0137) {
    NEAR(std::erf(erfinv(value)), value, 1e-15);
    NEAR(std::erfc(erfcinv(1 + value)), 1 + value, 1e-14);
    NEAR(sinpi(3 * value), double(std::sin(pi * (3 * value))), 1e-15);
    NEAR(cospi(3 * value), double(std::cos(pi * (3 * value))), 1e-15);
    NEAR(erfinvf(float(value)), erfinv(double(float(value))), 1e-6);
  }
  for (double value = 0.4; value > 1e-300; value /= 97) {
    NEAR(std::erfc(erfcinv(value)), value, 1e-12);
    NEAR(normcdf(normcdfinv(value)), value, 1e-12);
    NEAR(rsqrt(value), double(1 / std::sqrt((long double)value)), 1e-15);
    NEAR(rcbrt(value), double(1 / std::cbrt((long double)value)), 1e-15);
  }
  for (long double value = -20; value < 100; value += 0.375)
    NEAR(erfcx(double(value)), double(std::exp(value * value) * std::erfc(value)), 1e-14);

  EXACT(on_both(4), 5.5);
  EXACT(sinpi(2.0), 0.0);
  EXACT(sinpi(0.5), 1);
  EXACT(cospi(1e300), 1);
  EXACT(cospi(-7.0), -1);
  EXACT(sinpi(HUGE_VAL), NAN);
  EXACT(erfinv(1.0), HUGE_VAL);
  EXACT(erfinv(-1.0), -HUGE_VAL);
  EXACT(erfinv(0.0), 0.0);
  EXACT(erfinv(1.5), NAN);
  EXACT(erfcinv(0.0), HUGE_VAL);
  EXACT(erfcinv(2.0), -HUGE_VAL);
  EXACT(erfcinv(2.5), NAN);
  EXACT(erfcx(HUGE_VAL), 0.0);
  EXACT(erfcx(-HUGE_VAL), HUGE_VAL);
  EXACT(normcdf(0.0), 0.5);
  EXACT(rsqrtf(0), HUGE_VAL);
  EXACT(max(1.5, 2.5), 2.5);
  EXACT(min(NAN, 2.5f), 2.5);
  std::printf("%d wrong\n", wrong);
}
