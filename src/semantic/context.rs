//! How a file is compiled, as derived from the files that it includes and that include it.

use std::sync::Arc;

use super::BuildRequirements;
use crate::mappings::SupportHeader;
use crate::syntax::Token;

pub const RUNTIME_HEADER: &str = "hip/hip_runtime.h";

/// The language of a file, by its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// A translation unit for the GPU compiler.
    #[default]
    Cuda,
    Cpp,
    C,
    Header,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExecutionSpace {
    Host,
    /// `__global__` or `__device__`.
    Device,
    HostDevice,
}

/// A property of one file that also applies to the files that are always compiled with it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    /// `using namespace` for this mapped namespace.
    OpensNamespace(String),
    /// This identifier is, in some scope, an alias of a mapped namespace.
    NamespaceAlias(Vec<u8>),
    /// This identifier is, in some scope, an alias of a vector type.
    VectorAlias(Vec<u8>),
    /// This HIP, support or C library header is included after translation.
    Includes(String),
    /// With `switch` defined, a header's `function(parameter_type)` redefines one of its overloads.
    CollidesUnder {
        switch: String,
        function: String,
        parameter_type: String,
    },
    /// This macro is, in some branch, defined as `__CUDA_ARCH__`.
    ArchAlias(Vec<u8>),
    UsesDevicePointers,
    /// Device code launches a kernel, or queues a copy.
    LaunchesFromDevice,
    /// This type, an integer in CUDA and a pointer in HIP, is used.
    IntegerHandle(String),
    /// This macro is defined only in the CUDA branch of a HIP conditional.
    CudaOnlyMacro(Vec<u8>),
    /// An AMD branch handles the wavefront size.
    HandlesWavefronts,
    /// This macro, such as `USE_ROCM`, must be defined for AMD builds to skip CUDA code.
    RequiresSwitch(String),
    DefinesSwitch(String),
    /// This `when.mentions` pattern of a mapping entry matches.
    Mentions(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RequiredInclude {
    System(String),
    Support(&'static SupportHeader),
}

#[derive(Clone, Debug, Default)]
pub struct FileContext {
    pub language: Language,
    /// Compiled as C, directly or through an includer.
    pub is_c: bool,
    /// The GPU compiler compiles it, so nvcc's built-ins and implicit headers are visible.
    pub gpu_compiled: bool,
    /// CUDA's headers are visible, through an include or the GPU compiler.
    pub sees_toolkit: bool,
    /// Written for HIP, so names that both platforms define keep HIP's meaning.
    pub written_for_hip: bool,
    /// One of its `#if` conditions tests for ROCm.
    pub tests_for_amd: bool,
    /// The project is built with the HIP back end of its headers, so even an unchanged unit needs their switches.
    pub defines_switches: bool,
    /// Those of this file and of all that it includes.
    pub requirements: BuildRequirements,
    /// The runtime header must be added at the start of the file.
    pub adds_runtime: bool,
    /// A fragment or a header without CUDA code, whose required includes are added to its includers.
    pub propagates_includes: bool,
    /// The includes that such files require from this one.
    pub propagated_includes: Vec<RequiredInclude>,
    /// The offsets of the header names that resolve to project files, in increasing order.
    pub project_includes: Vec<usize>,
    /// The path from this file's directory to the root of its tree, such as `../`. If `None`, support headers are inlined.
    pub path_to_root: Option<String>,
    /// Sorted.
    pub(super) properties: Vec<Arc<Property>>,
}

impl FileContext {
    pub fn iter(&self) -> impl Iterator<Item = &Property> {
        self.properties.iter().map(Arc::as_ref)
    }

    pub fn has(&self, property: &Property) -> bool {
        self.properties.binary_search_by(|known| known.as_ref().cmp(property)).is_ok()
    }

    pub fn includes(&self, header: &str) -> bool {
        self.has(&Property::Includes(get_c_header_name(header).into()))
    }

    /// Whether the header name `header` resolves to a project file.
    pub fn is_project_include(&self, header: Token<'_>) -> bool {
        self.project_includes.binary_search(&header.span().start).is_ok()
    }

    pub fn mentions(&self, pattern: &str) -> bool {
        self.has(&Property::Mentions(pattern.into()))
    }
}

/// Maps `cstring` to `string.h` and so on, since both declare the same names.
pub(super) fn get_c_header_name(header: &str) -> &str {
    match header {
        "cstring" => "string.h",
        "cassert" => "assert.h",
        "cfloat" => "float.h",
        _ => header,
    }
}
