//! Compiles one source: CUDA with clang, and host code with the host compiler, as nvcc does.

use std::collections::BTreeSet;
use std::fs;
use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::context::Context;
use super::fallbacks::{Fallbacks, raise_standard};
use super::host_flags::{list_clang_flags, list_compile_flags, query_wrapper_flags};
use super::invocation::SourceLanguage;
use super::overlay::Overlay;
use super::runner::{CommandOutput, Failure, print_stderr, to_arguments};
use super::settings::GCC_HEADER_DIRECTORY;
use super::{queries, records};
use crate::build_files::PLATFORM_MACRO;
use crate::project::Error;

pub struct Job<'a> {
    pub source: &'a str,
    pub language: SourceLanguage,
    /// The flags that select the phase and name the outputs.
    pub output_flags: Vec<String>,
    /// Whether the output can have code for one GPU only.
    pub is_single_arch: bool,
}

#[derive(Default)]
struct Attempt {
    /// Without the flags of the outputs and of the overlay.
    command: Vec<String>,
    output: CommandOutput,
}

impl Attempt {
    fn count_errors(&self) -> usize {
        self.output.stderr.find_iter("error: ").count()
    }
}

impl Context<'_> {
    /// The flags that both compilers get, from the preprocessor's to the source.
    fn list_common_flags(&self, job: &Job<'_>, language_name: &str) -> Vec<String> {
        let mut flags = self.invocation.compile_flags.clone();
        flags.push(format!("-D{PLATFORM_MACRO}"));
        for directory in self.settings.list_include_directories() {
            flags.extend(["-isystem".to_owned(), directory]);
        }
        flags.extend(self.invocation.get_standard_flag(job.language));
        flags.extend(to_arguments(["-x", language_name, job.source]));
        flags
    }

    fn build_host_command(&self, job: &Job<'_>) -> Vec<String> {
        let mut command = vec![self.host_compiler.clone()];
        command.extend(list_compile_flags(self.invocation).cloned());
        command.extend(self.list_common_flags(job, if job.language == SourceLanguage::C { "c" } else { "c++" }));
        command
    }

    fn build_clang_command(&self, job: &Job<'_>) -> Vec<String> {
        let (rocm, archs) = (&self.settings.rocm, &self.settings.archs);
        let mut command = vec![rocm.compiler.display().to_string()];
        if job.language == SourceLanguage::Cuda {
            command.extend(rocm.list_target_flags(if job.is_single_arch { &archs[..1] } else { archs }));
            // nvcc optimizes device code whatever -O says, and distributions' GCC emits position-independent code.
            command.extend(to_arguments(["-Xarch_device", "-O3", "-fPIE"]));
        }
        command.extend(list_clang_flags(self.invocation, job.language));
        command.extend(to_arguments(["-Qunused-arguments", "-Wno-ignored-optimization-argument", "-Wno-pass-failed"]));
        command.extend(to_arguments(["-idirafter", &self.settings.format_path(GCC_HEADER_DIRECTORY)]));
        command.extend(query_wrapper_flags(&self.host_compiler));
        command.extend(self.list_common_flags(
            job,
            match job.language {
                SourceLanguage::Cuda => "hip",
                SourceLanguage::Cpp => "c++",
                SourceLanguage::C => "c",
            },
        ));
        command
    }

    /// Returns the compiler's standard output.
    pub fn compile(&self, job: &Job<'_>) -> Result<Vec<u8>, Failure> {
        if let Some(probe_flags) = queries::get_probe_flags(job.source, self.settings) {
            let mut command = self.build_host_command(job);
            command.splice(1..1, probe_flags);
            command.extend(job.output_flags.iter().filter(|flag| !flag.starts_with("--offload")).cloned());
            return self.runner.capture(&command)?.finish();
        }
        let source_paths = [PathBuf::from(job.source)];
        let mut overlay = Overlay::default();
        if self.translator.is_untranslated(&source_paths[0]) {
            overlay = self.write_overlay(job, &source_paths)?;
        }
        let mut host_attempt = None;
        if job.language != SourceLanguage::Cuda && overlay.flags.is_empty() {
            let command = self.build_host_command(job);
            let output = self.runner.capture(&[&command[..], &job.output_flags].concat())?;
            // A generated header may have CUDA names. Only clang can read its translation.
            if output.exit_code != 0 {
                overlay = self.write_overlay(job, &source_paths)?;
            }
            host_attempt = Some(Attempt { command, output });
        }
        let attempt = match host_attempt {
            Some(attempt) if overlay.flags.is_empty() => attempt,
            _ => self.compile_with_clang(job, &mut overlay)?,
        };
        records::append_record(job.source, &attempt.command);
        print_stderr(overlay.findings);
        attempt.output.finish()
    }

    fn write_overlay(&self, job: &Job<'_>, paths: &[PathBuf]) -> Result<Overlay, Error> {
        self.translator.write_overlay(paths, &self.build_host_command(job), self.temporary_directory)
    }

    /// Runs clang again for as long as it reads another untranslated header, or fails and more flags may help.
    fn compile_with_clang(&self, job: &Job<'_>, overlay: &mut Overlay) -> Result<Attempt, Error> {
        let mut command = self.build_clang_command(job);
        let mut fallbacks = Fallbacks::new(self.temporary_directory);
        let mut translated_paths = BTreeSet::from([PathBuf::from(job.source)]);
        let mut failures = Vec::new();
        loop {
            let (output, headers) = self.run_clang(job, &[&command[..], &overlay.flags].concat())?;
            let (path_count, entry_count) = (translated_paths.len(), overlay.entry_count);
            translated_paths.extend(headers.iter().filter(|header| self.translator.is_untranslated(header)).cloned());
            if translated_paths.len() > path_count {
                *overlay = self.write_overlay(job, &Vec::from_iter(translated_paths.iter().cloned()))?;
            }
            if overlay.entry_count > entry_count || raise_standard(&mut command, &output.stderr) {
                continue;
            }
            if output.exit_code == 0 {
                return Ok(Attempt { command, output });
            }
            let flags = match job.language {
                SourceLanguage::Cuda => fallbacks.take_next(&output.stderr, &headers)?,
                _ => Vec::new(),
            };
            failures.push(Attempt { command: command.clone(), output });
            if flags.is_empty() {
                // A fallback can cause errors of its own, so the attempt with the fewest is reported.
                return Ok(failures.into_iter().min_by_key(Attempt::count_errors).unwrap_or_default());
            }
            command.splice(1..1, flags);
        }
    }

    /// Also returns the headers that clang read.
    fn run_clang(&self, job: &Job<'_>, command: &[String]) -> Result<(CommandOutput, BTreeSet<PathBuf>), Error> {
        let list_path = self.temporary_directory.join("headers");
        let mut command = [command, &job.output_flags].concat();
        command.extend(to_arguments(["-Xclang", "-header-include-file", "-Xclang", &list_path.to_string_lossy()]));
        // The same flag would add system headers to the dependencies of -MM and -MMD.
        if !job.output_flags.iter().any(|flag| flag.starts_with("-MM")) {
            command.extend(to_arguments(["-Xclang", "-sys-header-deps"]));
        }
        if stderr().is_terminal() {
            command.push("-fcolor-diagnostics".to_owned());
        }
        let output = self.runner.capture(&command)?;
        let list = fs::read(&list_path).unwrap_or_default();
        let headers = list.lines().filter_map(|line| line.to_path().ok());
        Ok((output, headers.filter(|path| !self.translator.is_installed(path)).map(Path::to_path_buf).collect()))
    }
}
