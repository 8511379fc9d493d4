//! What a translation unit requires of its build once it is HIP.

use std::ops::BitOr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BuildRequirements {
    /// It includes CUDA's headers. HIP's need the platform macro from any compiler but hipcc.
    pub includes_toolkit: bool,
    /// rocThrust, hipCUB and parts of the standard library need C++17.
    pub needs_cpp17: bool,
    /// NVTX 3 is header-only, and ROCTx is a library.
    pub links_roctx: bool,
    /// It ignores a status code, which is `[[nodiscard]]` in HIP.
    pub discards_status: bool,
    /// It includes `omp.h` or `quadmath.h`, which nvcc takes from GCC and which clang may lack.
    pub includes_gcc_header: bool,
}

impl BuildRequirements {
    /// Returns the requirements of an include of the toolkit's header `path`.
    pub(super) fn for_header(path: &[u8]) -> Self {
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| path.starts_with(prefix.as_bytes()));
        Self {
            includes_toolkit: true,
            needs_cpp17: starts_with(&["thrust/", "cub/", "cuda/std/optional", "cuda/std/variant"]),
            links_roctx: starts_with(&["nvtx3/", "nvToolsExt"]),
            ..Self::default()
        }
    }
}

impl BitOr for BuildRequirements {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            includes_toolkit: self.includes_toolkit | other.includes_toolkit,
            needs_cpp17: self.needs_cpp17 | other.needs_cpp17,
            links_roctx: self.links_roctx | other.links_roctx,
            discards_status: self.discards_status | other.discards_status,
            includes_gcc_header: self.includes_gcc_header | other.includes_gcc_header,
        }
    }
}
