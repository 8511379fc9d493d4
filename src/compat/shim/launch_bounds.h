// Keeps only the thread count. HIP reads the second argument as wavefronts a SIMD unit, and refuses a third.
#pragma once

namespace hipify {
namespace shim {
constexpr unsigned threads(unsigned count, unsigned = 0, unsigned = 0) { return count; }
}  // namespace shim
}  // namespace hipify

#undef __launch_bounds__
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, ::hipify::shim::threads(__VA_ARGS__))))
