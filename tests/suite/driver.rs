//! `hipify-rs build`, `hipify-rs toolkit` and the nvcc driver, with scripts in place of the compilers.
#![cfg(unix)]

use std::path::Path;

use crate::cli::assert_says;
use crate::harness::{BINARY, CommandOutput, TestDirectory, run};

const KERNEL: &str = "__global__ void kernel(int *lanes) { *lanes = cudaSuccess; }\n";

/// Accepts every command but one for gfx1030, and creates the output file.
const COMPILER_SCRIPT: &str = r#"#!/bin/sh
case "$*" in *gfx1030* | *=native*) echo "clang++: error: invalid target ID" >&2; exit 1;; esac
while [ $# -gt 1 ]; do [ "$1" = -o ] && : > "$2"; shift; done
exit 0
"#;

/// A directory with a ROCm installation in `rocm`, of which hipFFT is missing.
fn create_rocm(files: &[(&str, &str)]) -> TestDirectory {
    let test_directory = TestDirectory::with(files);
    let headers = ["hip/hip_runtime.h", "rccl/rccl.h"].map(|name| format!("rocm/include/{name}"));
    let libraries = ["amdhip64", "hipblas", "roctx64"].map(|name| format!("rocm/lib/lib{name}.so"));
    headers.iter().chain(&libraries).for_each(|path| test_directory.write(path, ""));
    let hipconfig = format!("#!/bin/sh\necho '{}'\n", test_directory.path("rocm/llvm/bin").display());
    for (path, text) in [("rocm/llvm/bin/clang++", COMPILER_SCRIPT), ("rocm/bin/hipconfig", &hipconfig)] {
        // Another process writes it, so that no thread here has it open when it is executed.
        let script = "mkdir -p \"${0%/*}\" && cat > \"$0\" && chmod +x \"$0\"";
        run(test_directory.command("sh").args(["-c", script, path]), text.as_bytes()).assert_exit_code(0);
    }
    test_directory
}

fn run_program(test_directory: &TestDirectory, program: impl AsRef<Path>, arguments: &str) -> CommandOutput {
    let mut command = test_directory.command(test_directory.path(program));
    command.env("ROCM_PATH", test_directory.path("rocm")).env("XDG_CACHE_HOME", test_directory.path("cache"));
    run(command.env_remove("HIP_PATH").args(shlex::split(arguments).unwrap()), b"")
}

fn create_toolkit() -> TestDirectory {
    let test_directory = create_rocm(&[("a.cu", KERNEL), ("b.cpp", "int count;\n"), ("c.c", "int count;\n")]);
    run_program(&test_directory, BINARY, "toolkit toolkit --arch gfx90a,gfx1100").assert_exit_code(0);
    test_directory
}

fn run_nvcc(test_directory: &TestDirectory, arguments: &str) -> CommandOutput {
    run_program(test_directory, "toolkit/bin/nvcc", arguments)
}

/// Returns the commands of a dry run, each with its arguments between `|`.
fn list_commands(test_directory: &TestDirectory, arguments: &str) -> Vec<String> {
    let stderr = run_nvcc(test_directory, &format!("--dryrun {arguments}")).assert_exit_code(0).stderr;
    let lines = stderr.lines().filter_map(|line| line.strip_prefix("#$ "));
    let commands = lines.filter(|line| !line.split(' ').next().unwrap().contains('='));
    commands.map(|line| format!("|{}|", shlex::split(line).unwrap().join("|"))).collect()
}

#[test]
fn options_become_the_flags_with_the_same_meaning() {
    let test_directory = create_toolkit();
    test_directory.write("flags.rsp", "\u{feff}-DFROM_FILE\r\n--options-file nested.rsp\r\n");
    test_directory.write("nested.rsp", "-I\"two words\"");
    let cases = [
        ("-arch sm_70 -gencode=arch=compute_80,code=sm_80", "|--offload-arch=gfx90a|--offload-arch=gfx1100|", "sm_"),
        (r#"-DA=1,B=2 '-DC="x,y"' '-DD=a\,b' -D E"#, r#"|-DA=1|-DB=2|-DC="x,y"|-DD=a,b|-DE|"#, "1,B"),
        ("-D__CUDACC__ -DTYPE=cuFloatComplex", "|-DTYPE=hipFloatComplex|", "CUDACC"),
        ("-I=one,two --include-path three -isystem=four", "|-Ione|-Itwo|-Ithree|-isystem|four|", "=four"),
        ("--optimize 0 -g", "|-Xarch_host|-O0|-Xarch_host|-g|", "device|-O0"),
        ("-O2", "|-Xarch_device|-O3|", "-O3|-O2"),
        ("-g -lineinfo", "|-Xarch_device|-gline-tables-only|", "-g|-gline"),
        ("-prec-div=true -prec-sqrt=false", "|-fhip-fp32-correctly-rounded-divide-sqrt|", "-fno-hip-fp32"),
        ("-ftz=false --use_fast_math", "divide-sqrt|-fno-gpu-flush-denormals-to-zero|", "-ffast-math"),
        ("-Xptxas --fmad=false,-O2", "|-ffp-contract=off|", "-O2"),
        ("-Xptxas --fmad -Xptxas false", "|-ffp-contract=off|", "false"),
        ("-Xcompiler '-fopenmp -ffast-math,-flto'", "|-fopenmp|-Xarch_host|-ffast-math|", "-flto"),
        (r#"-Xcompiler ',"-Wall","-Werror=shadow"' -Werror all-warnings"#, "|-Wall|-Wshadow|", "-Werror"),
        ("-forward-unknown-to-host-compiler -march=native -pthread", "|-march=native|-pthread|", "forward"),
        ("--default-stream=per-thread", "|-fgpu-default-stream=per-thread|", "|--default"),
        ("--std c++11", "|-std=c++14|", "=c++11"),
        ("-rdc true -odir objects", "|-c|-o|objects/a.o|", "-odir"),
        ("-dc -MMD -MT target -o x.o", "|-MMD|-MT|target|-MF|x.d|", "-dc"),
        ("-cubin", "|-o|a.cubin|--offload-device-only|", "a.o"),
        ("-optf flags.rsp", "|-DFROM_FILE|-Itwo words|", "rsp"),
    ];
    for (options, expected, unexpected) in cases {
        let [command] = &list_commands(&test_directory, &format!("{options} -c a.cu"))[..] else { panic!("{options}") };
        assert!(command.contains(expected) && !command.contains(unexpected), "{options}: {command}");
    }
}

#[test]
fn host_sources_and_the_link_use_the_host_compiler() {
    let test_directory = create_toolkit();
    let arguments =
        r"-ccbin g++-12 -std=c++17 -Xcompiler -Werror a.cu b.cpp c.c -lm,cublas -Xlinker -rpath,'\\$ORIGIN' -o app";
    let [device, cpp, c, link] = &list_commands(&test_directory, arguments)[..] else { panic!() };
    assert!(device.contains("/clang++|") && device.contains("|-x|hip|a.cu|"), "{device}");
    assert!(cpp.starts_with("|g++-12|-Werror|-D__HIP_PLATFORM_AMD__|") && cpp.contains("|-std=c++17|"), "{cpp}");
    assert!(c.contains("|-x|c|c.c|") && !c.contains("-std"), "{c}");
    assert!(link.starts_with("|g++-12|-o|app|"), "{link}");
    assert_says(link, "-c.o|-lm|-lcublas|-Xlinker|-rpath|-Xlinker|$ORIGIN|-lcudart_static|");
    assert_says(link, &format!("|-Wl,-rpath,{}|", test_directory.path("rocm/lib").canonicalize().unwrap().display()));
}

#[test]
fn an_option_without_a_translation_is_rejected_by_name() {
    let test_directory = create_toolkit();
    test_directory.write("cycle.rsp", "-optf cycle.rsp");
    let cases = [
        ("--optix-ir a.cu", "--optix-ir: is not supported: ROCm has no OptiX"),
        ("-Xptxas -dlcm=cg -c a.cu", "-dlcm=cg: is not supported"),
        ("--no-such-option -c a.cu", "--no-such-option: unknown option"),
        ("-ftz=maybe -c a.cu", "-ftz: invalid value `maybe`"),
        ("-c a.cu -o", "-o: requires a value"),
        ("-c a.cu b.cpp -o a.o", "-o: requires a single source"),
        ("-optf cycle.rsp", "cycle.rsp: options files include each other"),
        ("missing.o", "missing.o: no such file"),
    ];
    for (arguments, message) in cases {
        assert_says(&run_nvcc(&test_directory, arguments).assert_exit_code(1).stderr, message);
    }
    run_program(&test_directory, BINARY, "toolkit toolkit --arch gfx90a --ignore-option=-dlcm=cg").assert_exit_code(0);
    run_nvcc(&test_directory, "-Xptxas -dlcm=cg -c a.cu").assert_exit_code(0);
}

#[test]
fn the_toolkit_has_the_libraries_and_headers_that_rocm_has() {
    let test_directory = create_toolkit();
    assert_says(&test_directory.read("toolkit/lib64/libcublas.so"), "rocm/lib/libhipblas.so");
    assert_says(&test_directory.read("toolkit/lib/stubs/libcuda.so"), "libroctx64.so");
    assert_says(&test_directory.read("toolkit/include/nccl.h"), "#include <rccl/rccl.h>");
    assert!(
        ["lib64/libcufft.so", "include/cufft.h"].iter().all(|path| !test_directory.path("toolkit").join(path).exists())
    );
    assert_says(&run_nvcc(&test_directory, "--version").assert_exit_code(0).stdout, "release 12.6, V12.6.85\n");

    let exports =
        run_program(&test_directory, BINARY, "toolkit \"it's here\" --arch gfx90a").assert_exit_code(0).stdout;
    let script = format!("unset LIBRARY_PATH\n{exports}nvcc --list-gpu-code; echo \"$LIBRARY_PATH\"");
    let stdout = run(&mut test_directory.command("sh"), script.as_bytes()).assert_exit_code(0).stdout;
    assert!(stdout.contains("sm_80\n") && stdout.ends_with("rocm/lib\n"), "{stdout}");
}

#[test]
fn a_missing_rocm_an_invalid_gpu_or_a_foreign_directory_is_an_error() {
    let test_directory = create_rocm(&[("cuda/bin/nvcc", "the user's")]);
    let get_error = |arguments| run_program(&test_directory, BINARY, arguments).assert_exit_code(2).stderr;
    assert_says(&get_error("toolkit cuda --arch gfx90a"), "is not a toolkit that hipify-rs wrote");
    assert_eq!(test_directory.read("cuda/bin/nvcc"), "the user's");
    assert_says(&get_error("toolkit new --arch gfx1030"), "cannot compile HIP for gfx1030");
    assert_says(&get_error("toolkit new"), "name the GPUs, as in --arch gfx942");
    assert_says(&get_error("build cuda -o cuda -- true"), "other than the port's");
    if !Path::new("/opt/rocm").exists() {
        for arguments in [&["toolkit", "new"][..], &["build", "cuda", "-o", "hip", "--", "make"]] {
            let output = run(test_directory.command(BINARY).env_clear().args(arguments), b"");
            assert_says(&output.assert_exit_code(2).stderr, "apt install hipcc");
        }
    }
}

#[test]
fn build_edits_only_toolkit_paths_and_returns_the_exit_code_of_the_command() {
    let makefile = "A = /usr/local/cuda-12.1/bin/nvcc -arch=sm_80\r\n\
        B = -I/usr/local/cuda/include -Wl,-rpath,/opt/cuda/lib64 -lcudart # caf\u{e9}\r\n\
        C = $${ROOT:-/usr/local/cuda} /usr/local/cuda-$(VERSION)/lib64 /usr/local/cuda/version.txt\r\n\
        D = src/cuda/include $(PREFIX)/usr/local/cuda /usr/src/app/cuda /usr/local/cudatools https://host/cuda-12.1\r\n";
    let test_directory = create_rocm(&[
        ("cuda/Makefile", makefile),
        ("cuda/configure", "root=/usr/local/cuda\n"),
        ("cuda/.gitignore", "*.cfg\n*.o\n"),
        ("cuda/model.cfg", ""),
        ("cuda/stale.o", "\x7fELF\0.nv_fatbin\0"),
        ("cuda/README.md", "/usr/local/cuda\n"),
        ("cuda/a.cu", KERNEL),
        ("cuda/main.cpp.gpu", "int main() { return cudaDeviceReset(); }\n"),
    ]);
    let arguments = "build cuda -o hip --arch gfx90a -- sh -c 'nvcc -c a.cu; printf $CUDA_HOME; exit 7'";
    let toolkit = run_program(&test_directory, BINARY, arguments).assert_exit_code(7).stdout;
    let expected = "A = ROOT_DIRECTORY/bin/nvcc -arch=sm_80\r\n\
        B = -IROOT_DIRECTORY/include -Wl,-rpath,ROOT_DIRECTORY/lib64 -lcudart # caf\u{e9}\r\n\
        C = $${ROOT:-ROOT_DIRECTORY} ROOT_DIRECTORY/lib64 ROOT_DIRECTORY/version.txt\r\n";
    let unchanged_line = makefile.split_inclusive('\n').next_back().unwrap();
    assert_eq!(test_directory.read("hip/Makefile"), expected.replace("ROOT_DIRECTORY", &toolkit) + unchanged_line);
    assert_eq!(test_directory.read("hip/configure"), format!("root={toolkit}\n"));
    assert_eq!(test_directory.read("hip/README.md"), "/usr/local/cuda\n");
    assert_says(&test_directory.read("hip/main.cpp.gpu"), "hipDeviceReset()");
    assert_eq!(
        ["a.o", "model.cfg", "stale.o"].map(|name| test_directory.path("hip").join(name).exists()),
        [true, true, false]
    );
    assert_says(&test_directory.read("hip/.hipify/compile_commands.json"), "--offload-arch=gfx90a");
    // The second run uses the recorded --arch.
    let output = run_program(&test_directory, BINARY, "build cuda -o hip -- true").assert_exit_code(0);
    assert_says(&output.stderr, "Nothing changed in hip");
}

#[test]
fn a_failed_build_ends_with_its_causes_at_the_lines_of_the_source() {
    let source = "__global__ void kernel() {}\nvoid release() { cudaEGLStreamConsumerDisconnect(0); }\nint x = y;\n";
    let script = r#"cd src
        get_line() { grep -n "$1" a.cu | cut -d: -f1; }
        echo "a.cu:$(get_line cudaEGL):18: error: use of undeclared identifier 'cudaEGLStreamConsumerDisconnect'" >&2
        echo "../src/a.cu:$(get_line 'x = y'):9: error: ‘y’ was not declared in this scope"
        echo "/usr/bin/ld: cannot find -lcufft: No such file or directory" >&2
        echo "collect2: error: ld returned 1 exit status" >&2
        exit 2"#;
    let test_directory = create_rocm(&[("cuda/src/a.cu", source), ("cuda/build.sh", script)]);
    let output =
        run_program(&test_directory, BINARY, "build cuda -o hip --arch gfx90a -- sh build.sh").assert_exit_code(2);
    assert!(!output.stderr.contains("a.cu:2:18: error: use"), "the port's lines must differ from the source's");
    let summary = output.stderr.split_once("The errors above have 3 causes:").unwrap().1;
    assert_says(summary, "error[H102] unsupported-api: `cudaEGLStreamConsumerDisconnect`");
    assert_says(summary, "  --> cuda/src/a.cu:2: use of undeclared identifier");
    assert_says(summary, "error: 'y' was not declared in this scope\n  --> cuda/src/a.cu:3\n");
    assert_says(summary, "cannot find -lcufft\n  = next: install the development package of ROCm's hipfft");
}
