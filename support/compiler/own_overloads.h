// Gives user-defined operators and overloads precedence over those that HIP has and CUDA does not.
#ifndef HIPIFY_OWN_OVERLOADS_H
#define HIPIFY_OWN_OVERLOADS_H

#if defined(__clang__) && !defined(__HIP_PLATFORM_NVIDIA__)
// Of two equally good overloads, clang takes the one with this attribute.
#define HIPIFY_OWN_OVERLOAD __attribute__((enable_if(true, "")))
#else
#define HIPIFY_OWN_OVERLOAD
#endif

#endif
