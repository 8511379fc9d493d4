//! Input from other platforms, control characters in file names, and memory limits.

use crate::harness::{BINARY, TestDirectory, run};

#[test]
fn toolkit_includes_in_windows_spelling_are_translated() {
    for (cuda_path, expected_path) in [
        ("CUDA_runtime.h", "hip/hip_runtime.h"),
        ("cucomplex.h", "hip/hip_complex.h"),
        (r"cub\cub.cuh", "hipcub/hipcub.hpp"),
        (r"CUB\\cub.cuh", "hipcub/hipcub.hpp"),
        (r"Thrust\system\cuda\vector.h", "thrust/system/hip/vector.h"),
    ] {
        let test_directory = TestDirectory::with(&[("a.cu", &format!("#include <{cuda_path}>\n"))]);
        let output = test_directory.hipify("a.cu").assert_exit_code(0).stdout;
        assert!(output.contains(&format!("#include <{expected_path}>")), "{cuda_path}: {output}");
    }
}

#[test]
fn project_includes_in_windows_spelling_resolve_to_the_project_header() {
    for (header_path, include_path) in [
        ("src/cuda.h", "CUDA.h"),
        ("src/cub/cub.cuh", r"CUB\Cub.cuh"),
        ("include/cuda_fp16.h", "CUDA_FP16.h"),
        ("common/Pool.h", r"..\Common\pool.h"),
        ("common/Pool.h", r"..\\common\\Pool.h"),
    ] {
        let source = format!("#include \"{include_path}\"\nint a = cudaFree(0);\n");
        let test_directory = TestDirectory::with(&[(&format!("cuda/{header_path}"), "int cudaFree(int);\n")]);
        test_directory.write("cuda/src/a.cpp", &source);
        test_directory.hipify("cuda -o hip").assert_exit_code(0);
        assert_eq!(test_directory.read("hip/src/a.cpp"), source);
    }
}

#[test]
fn a_double_byte_character_is_reported_only_where_it_hides_code() {
    let cases: [(&[u8], bool); 8] = [
        (b"// \x8b\x40\x94\x5c\nint a;\n", true),
        (b"// \xb3\x5c\r\nint a;\r\n", true),
        (b"int a = puts(\"\x95\x5c\");\n", true),
        (b"int a = f(\"\x95\x5c\", \"\x95\x5c\");\n", true),
        (b"const char* a = \"\x95\x5c\"\n;\n", true),
        (b"/* \x94\x5c\n*/ // \x94\x5c is fine here\nint a;\n", false),
        (b"int a = puts(\"caf\xe9\\n\\\"caf\xe9\\\"\");\n", false),
        ("// café\\\nint a;\n".as_bytes(), false),
    ];
    for (source, is_reported) in cases {
        let test_directory = TestDirectory::with(&[]);
        test_directory.write("a.cu", source);
        let output =
            test_directory.hipify("check --portable --format concise").assert_exit_code(i32::from(is_reported)).stdout;
        assert_eq!(output.contains("H109"), is_reported, "{}", source.escape_ascii());
    }
}

#[cfg(unix)]
#[test]
fn control_characters_in_file_names_are_escaped_by_every_command() {
    let test_directory = TestDirectory::with(&[
        ("cuda/a\n::error::b\x1b[31m.cu", "#include <npp.h>\nint a = cudaFree(0);\n"),
        ("cuda/c\n::error::d\x1b[31m.cu", "\0\0\0\0\0\0"),
    ]);
    let commands = [
        "cuda",
        "cuda --rename",
        "cuda -o hip",
        "check cuda",
        "report cuda",
        "shim cuda",
        "torch --project-directory cuda",
    ];
    for arguments in commands.into_iter().chain(["cuda --in-place"]) {
        let output = test_directory.hipify(arguments);
        let text = output.stdout + &output.stderr;
        assert!(text.contains("\u{240A}::error::"), "{arguments}: {text}");
        assert!(!text.contains("\n::error") && !text.contains('\x1b'), "{arguments}: {text}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_exits_2_and_keeps_the_source() {
    let source = "int f(void* p) { return cudaFree(p) + warpSize; }\n".repeat(400_000);
    let test_directory = TestDirectory::with(&[("a.cu", &source)]);
    let script = "ulimit -v 200000; exec \"$0\" a.cu --in-place";
    let output = run(test_directory.command("sh").args(["-c", script, BINARY]), b"").assert_exit_code(2);
    assert!(output.stderr.contains("out of memory"), "{}", output.stderr);
    assert!(test_directory.read("a.cu") == source);
}
