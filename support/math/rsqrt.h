// Reciprocal square roots for host code, and the float overload that HIP would compute in double.
#ifndef HIPIFY_RSQRT_H
#define HIPIFY_RSQRT_H

#include "bits.h"

#ifdef __HIP__
HIPIFY_HOST_FALLBACK double(rsqrt)(double value) { return 1 / ::sqrt(value); }
HIPIFY_HOST_FALLBACK float(rsqrtf)(float value) { return float(1 / ::sqrt(double(value))); }
HIPIFY_FALLBACK float(rsqrt)(float value) { return (rsqrtf)(value); }
#endif

#endif
