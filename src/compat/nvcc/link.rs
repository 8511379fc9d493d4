//! The device link, the host link and archives.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::context::Context;
use super::queries::list_library_flags;
use super::runner::{Failure, to_arguments};
use crate::mappings::builds::Role;
use crate::project::At;

/// The start of the name of the section in which clang stores relocatable device code.
const DEVICE_CODE_SECTION: &str = "__CLANG_OFFLOAD_BUNDLE__hip";

impl Context<'_> {
    /// Returns the objects and archives among the linker's `inputs` that contain relocatable device code.
    fn list_relocatable_inputs(&self, inputs: &[String]) -> Vec<String> {
        let flags = self.invocation.link_flags.iter().chain(&self.invocation.host_flags);
        let directories: Vec<&str> = flags.filter_map(|flag| flag.strip_prefix("-L")).collect();
        let find_archive = |name: &str| {
            let mut paths = directories.iter().map(|directory| Path::new(directory).join(format!("lib{name}.a")));
            paths.find(|path| path.is_file())
        };
        let mut paths: Vec<PathBuf> = Vec::new();
        for input in inputs.iter().filter(|input| !input.ends_with(".so") && !input.contains(".so.")) {
            let path = input.strip_prefix("-l").map_or_else(|| Some(input.into()), find_archive);
            let location = path.and_then(|path| path.canonicalize().ok()).filter(|path| !paths.contains(path));
            paths.extend(
                location.filter(|path| fs::read(path).is_ok_and(|bytes| bytes.contains_str(DEVICE_CODE_SECTION))),
            );
        }
        paths.iter().map(|path| path.display().to_string()).collect()
    }

    fn build_device_link_command(&self, inputs: &[String], output_flags: Vec<String>) -> Vec<String> {
        let mut command = vec![self.settings.rocm.compiler.display().to_string()];
        command.extend(self.settings.rocm.list_target_flags(&self.settings.archs));
        command.extend(to_arguments(["-O3", "-fgpu-rdc", "--hip-link", "-no-hip-rt", "-Qunused-arguments"]));
        command.extend(output_flags.into_iter().chain(inputs.iter().cloned()));
        command
    }

    /// Links the device code of `inputs` into a host object at `output_path`. Returns false if there is none.
    fn link_device_code(&self, inputs: &[String], output_path: &str) -> Result<bool, Failure> {
        let mut inputs = self.list_relocatable_inputs(inputs);
        if inputs.is_empty() {
            return Ok(false);
        }
        // clang links device code only if an input is an object.
        inputs.insert(0, self.format_temporary_path("empty.o"));
        self.compile_empty_object(&inputs[0])?;
        let archive = self.format_temporary_path("device-link.a");
        self.runner
            .run(&self.build_device_link_command(&inputs, to_arguments(["--emit-static-lib", "-o", &archive])))?;
        // The archive has the host part of each input, and then the object with the linked device code.
        let members = self.runner.capture(&to_arguments(["ar", "t", &archive]))?.finish()?;
        let member = members.lines().next_back().unwrap_or_default().to_str_lossy();
        let object = self.runner.capture(&to_arguments(["ar", "p", &archive, &member]))?.finish()?;
        self.write_output(Some(output_path), &object)?;
        // An input may have been through a device link already. The first such object then serves the whole program.
        self.runner.run(&to_arguments(["objcopy", "--weaken", output_path]))?;
        Ok(true)
    }

    fn compile_empty_object(&self, output_path: &str) -> Result<(), Failure> {
        self.runner.run(&to_arguments([&self.host_compiler, "-c", "-x", "c", "/dev/null", "-o", output_path]))
    }

    /// `-dlink`
    pub fn write_device_object(&self, inputs: &[String]) -> Result<(), Failure> {
        if let Some(extension) = &self.invocation.module_extension {
            let output_path = self.invocation.get_output_path(&format!("a_dlink.{extension}"));
            let output_flags = to_arguments(["--offload-device-only", "-o", &output_path]);
            return self
                .runner
                .run(&self.build_device_link_command(&self.list_relocatable_inputs(inputs), output_flags));
        }
        let output_path = self.invocation.get_output_path("a_dlink.o");
        if self.link_device_code(inputs, &output_path)? { Ok(()) } else { self.compile_empty_object(&output_path) }
    }

    /// Links with the host compiler, as nvcc does, and returns the path of the output.
    pub fn link_program(&self, inputs: &[String]) -> Result<String, Failure> {
        let (invocation, device_object) = (self.invocation, self.format_temporary_path("device-link.o"));
        let output_path = invocation.get_output_path("a.out");
        let mut command = to_arguments([&self.host_compiler, "-o", &output_path]);
        command.extend(invocation.host_flags.iter().filter(|flag| !flag.starts_with("-l")).cloned());
        command.extend(invocation.link_flags.iter().cloned().chain(list_library_flags(self.settings)));
        if !invocation.has_option(Role::NoDeviceLink) && self.link_device_code(inputs, &device_object)? {
            command.push(device_object);
        }
        // nvcc links its inputs as a group, so their order does not matter.
        command.push("-Wl,--start-group".to_owned());
        command.extend(inputs.iter().filter(|flag| !flag.ends_with("-group") || !flag.starts_with("-Wl,")).cloned());
        command.extend(invocation.host_flags.iter().filter(|flag| flag.starts_with("-l")).cloned());
        if !invocation.link_flags.iter().any(|flag| flag == "-r") {
            if invocation.get_value(Role::Runtime) != Some("none") {
                command.push("-lcudart_static".to_owned());
            }
            // A host compiler named `gcc` does not add the last two.
            command.extend(to_arguments(["-lrt", "-lpthread", "-ldl", "-lstdc++", "-lm"]));
        }
        command.push("-Wl,--end-group".to_owned());
        command.extend(self.settings.rocm.list_runtime_directories().iter().map(|path| format!("-Wl,-rpath,{path}")));
        self.runner.run(&command)?;
        Ok(output_path)
    }

    /// `-lib`
    pub fn write_archive(&self, inputs: &[String]) -> Result<(), Failure> {
        let output_path = self.invocation.get_output_path("a.a");
        // `ar` would keep the members of an existing archive.
        if !self.runner.is_dry_run && Path::new(&output_path).is_file() {
            fs::remove_file(&output_path).at(Path::new(&output_path))?;
        }
        let mut command = to_arguments([self.invocation.get_value(Role::Archiver).unwrap_or("ar"), "qcs"]);
        command.extend(self.invocation.list_values(Role::ArchiverFlags).map(str::to_owned));
        command.push(output_path);
        command.extend(inputs.iter().filter(|input| !input.starts_with('-')).cloned());
        self.runner.run(&command)
    }
}
