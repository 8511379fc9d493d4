//! `mappings/builds/`. Each table is parsed when a build file first needs it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub static FLAGS: LazyLock<Flags> = LazyLock::new(|| load(include_str!("../../mappings/builds/flags.toml")));
pub static TOOLKIT: LazyLock<Toolkit> = LazyLock::new(|| load(include_str!("../../mappings/builds/toolkit.toml")));
pub static CMAKE: LazyLock<Cmake> = LazyLock::new(|| load(include_str!("../../mappings/builds/cmake.toml")));

fn load<T: DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).expect("the tests load every built-in table")
}

/// Returns the text after the pattern's prefix if the pattern matches. A final `*` matches any suffix.
pub fn fit<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    match pattern.strip_suffix('*') {
        Some(start) => name.strip_prefix(start),
        None => (pattern == name).then_some(""),
    }
}

pub fn has_listed_prefix(prefixes: &[String], name: &str) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

pub fn lists(list: &[String], name: &str) -> bool {
    list.iter().any(|entry| entry == name)
}

/// `name` is what follows `-l`.
pub fn find_library(name: &str) -> Option<&'static Library> {
    let name = name.strip_suffix("_static").unwrap_or(name);
    TOOLKIT.libraries.iter().find(|library| library.names.iter().any(|pattern| fit(pattern, name).is_some()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flags {
    pub flags: Vec<Flag>,
    /// ptxas's options.
    pub assembler: Vec<Flag>,
    pub host_only: Vec<String>,
    pub fast_math: Vec<String>,
    pub host_code_generation: Vec<String>,
    pub gcc_only: Vec<String>,
    pub link_only: Vec<String>,
    pub default_standard: String,
    pub dialect: Vec<String>,
    pub standalone_dialect: Vec<String>,
    pub msvc: BTreeMap<String, String>,
    pub dialect_fallbacks: Vec<DialectFallback>,
    pub old_standards: Vec<String>,
    pub oldest_standard: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flag {
    pub names: Vec<String>,
    /// The spellings that clang has too, which build files keep.
    pub portable: Vec<String>,
    pub role: Role,
    /// The last step that the driver runs.
    pub phase: Option<Phase>,
    /// Which of the driver's commands get the new arguments.
    pub stage: Stage,
    /// The value is a comma-separated list.
    pub list: bool,
    /// The value follows `=`, or is the next argument. `values` implies it.
    pub takes_value: bool,
    /// The new arguments for each value.
    pub values: BTreeMap<String, String>,
    /// The new arguments otherwise, with `{}` for the value.
    pub hip: Option<String>,
    /// Replaces `hip` for CMake, which runs clang instead of hipcc.
    pub clang: Option<String>,
    /// Replaces `hip` for the driver, which adds the flags of `phase` itself.
    pub driver: Option<String>,
    /// Why `hip` does not do the same, for a note.
    pub lost: Option<String>,
    /// Why the flag is kept and reported.
    pub unsupported: Option<String>,
    /// Other programs have such a flag too, so it counts only where it reaches nvcc.
    pub ambiguous: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DialectFallback {
    /// A part of the error message that the flags can remove. It is empty for any error.
    pub error: String,
    pub flags: Vec<String>,
}

impl Flag {
    pub fn has_value(&self) -> bool {
        self.takes_value || !self.values.is_empty()
    }
}

/// In the order of the pipeline. Of several, the earliest applies.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Dependencies,
    Preprocess,
    Compile,
    Archive,
    DeviceLink,
    Run,
    Link,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The compilation of a CUDA source.
    #[default]
    Device,
    /// The compilation of any source.
    Compile,
    Link,
    All,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Plain,
    /// Names GPUs.
    Gpu,
    /// Passes flags to the host compiler.
    Host,
    /// Passes flags to the linker.
    Linker,
    /// Names a C++ standard.
    Standard,
    /// Asks for device code that is linked across files.
    Relocatable,
    /// Asks for a module that the program loads.
    Module,
    /// Passes flags to ptxas.
    Assembler,
    /// Sets defaults that other options override, wherever they are on the command line.
    Defaults,
    /// Applies to host code only.
    HostCode,
    // Only the driver distinguishes the remaining roles, each of which is one option.
    Archiver,
    ArchiverFlags,
    Define,
    Dependencies,
    DependencyFile,
    DependencyTarget,
    DryRun,
    ForwardUnknown,
    Help,
    HostCompiler,
    Language,
    Library,
    ListArchitectures,
    ListCode,
    NoDeviceLink,
    OptionsFile,
    Output,
    OutputDirectory,
    PhonyTargets,
    RunArguments,
    Runtime,
    Verbose,
    Version,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toolkit {
    pub libraries: Vec<Library>,
    pub directory_variables: Vec<String>,
    pub programs: Vec<String>,
    pub compilers: FxHashSet<String>,
    pub launchers: Vec<String>,
    pub lookups: Vec<String>,
    pub marks: Vec<String>,
    pub other_models: Vec<String>,
    pub hip_marks: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    pub names: Vec<String>,
    pub hip: Option<Counterpart>,
    /// Linked as well under `--roc`, whose output still calls `hip` where it has no name of its own.
    pub roc: Option<Counterpart>,
    /// HIP needs no replacement.
    pub needless: bool,
    /// ROCm libraries that the driver links too, if the program calls them.
    pub implied: Vec<String>,
    /// The functions that the driver's library exports, for configure scripts and for languages without translation.
    /// Each takes at most six integers or pointers, with the same meaning in HIP.
    pub entry_points: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counterpart {
    pub library: String,
    pub package: Option<String>,
    pub target: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cmake {
    /// A file that contains none of these strings is not parsed.
    pub marks: Vec<String>,
    /// A file that contains one of these strings supports HIP already.
    pub hip_marks: Vec<String>,
    pub names: Vec<CmakeName>,
    pub removed: BTreeMap<String, String>,
    pub unsupported: BTreeMap<String, String>,
    pub packages: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CmakeName {
    pub cuda: String,
    pub hip: String,
    /// The number that replaces a version variable.
    pub version: Option<String>,
    /// `find_package(hip)` sets the new variable.
    pub needs_package: bool,
    /// If a file sets this name, it is a user-defined variable.
    pub user_value_if_set: bool,
}
