//! Parses a command line as Perl's `Getopt::Long` does: one dash or two, any case, any unambiguous abbreviation,
//! options after the files. An invalid option is reported and skipped.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use bstr::{ByteSlice, ByteVec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    CudaLaunches,
    Examine,
    ExcludeDirs,
    ExcludeFiles,
    Experimental,
    Filter,
    Help,
    HipLaunches,
    InPlace,
    MiOpen,
    NoOutput,
    Output,
    PrintStats,
    Quiet,
    Roc,
    Support,
    Version,
    Whitelist,
}

/// Each option's name, the name of its value if it takes one, and its help.
const OPTIONS: [(Flag, &str, &str, &str); 18] = [
    (Flag::CudaLaunches, "cuda-kernel-execution-syntax", "", "Keep <<<...>>> launches (the default)"),
    (Flag::Examine, "examine", "", "The same as -no-output -print-stats"),
    (Flag::ExcludeDirs, "exclude-dirs", "=DIR,...", "Pass over the files in these directories"),
    (Flag::ExcludeFiles, "exclude-files", "=FILE,...", "Pass over these files"),
    (Flag::Experimental, "experimental", "", "Also translate the names that ROCm 7.1 brought"),
    (Flag::Filter, "filter", "=KIND", "Which files of a directory to take: all, headers or sources"),
    (Flag::Help, "help", "", "Print this text"),
    (Flag::HipLaunches, "hip-kernel-execution-syntax", "", "Write launches as hipLaunchKernelGGL(...)"),
    (Flag::InPlace, "inplace", "", "Translate FILE.prehip to FILE; the first run makes FILE.prehip"),
    (Flag::MiOpen, "miopen", "", "No effect: cuDNN always becomes MIOpen"),
    (Flag::NoOutput, "no-output", "", "Write no translation"),
    (Flag::Output, "o", "=FILE", "Write the translation to FILE"),
    (Flag::PrintStats, "print-stats", "", "Print counts of what was translated on standard error"),
    (Flag::Quiet, "quiet-warnings", "", "Print no findings"),
    (Flag::Roc, "roc", "", "Call rocBLAS, rocSPARSE, rocSOLVER and rocRAND directly"),
    (Flag::Support, "support", "", "Restore CUDA's behaviour even in a project that runs hipify-perl"),
    (Flag::Version, "version", "", "Print the HIP version that the output is for"),
    (Flag::Whitelist, "whitelist", "=NAME,...", "Print no findings about these names"),
];

pub fn help() -> String {
    let lines = OPTIONS.map(|(_, name, value, help)| format!("  -{:<30} {help}\n", format!("{name}{value}"))).concat();
    format!(
        "hipify-rs {} with hipify-perl's command line\n\nUsage: hipify-perl [OPTIONS] FILE...\n\n{lines}\n\
         `hipify-rs perl --install-launchers DIR` writes hipify-perl and its two shell scripts into DIR.\n",
        env!("CARGO_PKG_VERSION")
    )
}

#[derive(Default)]
pub struct Flags {
    given: Vec<(Flag, OsString)>,
    pub inputs: Vec<PathBuf>,
    pub complaints: Vec<String>,
}

impl Flags {
    pub fn parse(arguments: &[OsString]) -> Self {
        let (mut flags, mut rest) = (Self::default(), arguments.iter());
        while let Some(argument) = rest.next() {
            match &*Vec::from_os_str_lossy(argument) {
                b"--" => flags.inputs.extend(rest.by_ref().map(PathBuf::from)),
                [b'-', b'-', option @ ..] | [b'-' | b'+', option @ ..] if !option.is_empty() => {
                    match read_option(option, || rest.next().cloned()) {
                        Ok(given) => flags.given.push(given),
                        Err(complaint) => flags.complaints.push(complaint),
                    }
                }
                _ => flags.inputs.push(argument.into()),
            }
        }
        flags
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.value(flag).is_some()
    }

    /// The last one given counts.
    pub fn value(&self, flag: Flag) -> Option<&OsStr> {
        self.given.iter().rfind(|(given, _)| *given == flag).map(|(_, value)| value.as_os_str())
    }

    pub fn list(&self, flag: Flag) -> impl Iterator<Item = &str> {
        self.value(flag).and_then(OsStr::to_str).unwrap_or_default().split(',').filter(|item| !item.is_empty())
    }

    pub fn wants_statistics(&self) -> bool {
        self.has(Flag::PrintStats) || self.has(Flag::Examine)
    }
}

fn read_option(option: &[u8], next_argument: impl FnOnce() -> Option<OsString>) -> Result<(Flag, OsString), String> {
    let (written, value) = option.split_once_str("=").map_or((option, None), |(name, value)| (name, Some(value)));
    let written = written.to_str_lossy().to_lowercase();
    let matching: Vec<_> = OPTIONS.iter().filter(|(_, name, ..)| name.starts_with(&written)).collect();
    match (&matching[..], value) {
        ([], _) => Err(format!("Unknown option: {written}")),
        ([(flag, _, "", _)], None) => Ok((*flag, OsString::new())),
        ([(_, name, "", _)], Some(_)) => Err(format!("Option {name} does not take an argument")),
        ([(flag, name, ..)], _) => {
            let value = value.map(|value| value.to_os_str_lossy().into_owned()).or_else(next_argument);
            value
                .filter(|value| !value.is_empty())
                .map(|value| (*flag, value))
                .ok_or(format!("Option {name} requires an argument"))
        }
        _ => {
            let names: Vec<&str> = matching.iter().map(|(_, name, ..)| *name).collect();
            Err(format!("Option {written} is ambiguous ({})", names.join(", ")))
        }
    }
}
