//! CUDA in files that are not sources by their names, and projects with a HIP backend of their own.

use crate::harness::TestDirectory;

#[test]
fn cuda_in_a_script_or_another_language_fails_the_check() {
    for (name, text, subject) in [
        ("build.sh", "# nvcc is optional\nnvcc a.cu\n", ":2:1: H164 `nvcc`"),
        ("src/lib.rs", "unsafe extern \"C\" { fn cudaFree(buffer: *mut u8); }\n", "`cudaFree`"),
        ("gpu.go", "// #cgo LDFLAGS: -lcudart\n", "`lcudart`"),
        ("scale.cuf", "module scale\nend module\n", "CUDA Fortran"),
        ("main.F90", "\u{feff}use cudafor\r\n", "`cudafor`"),
        ("kernel.cu.tmpl", "__global__ void kernel() {}\n", "`.tmpl` files"),
    ] {
        let directory = TestDirectory::with(&[(name, text), ("a.cu", "void f() { cudaFree(0); }\n")]);
        let findings = directory.hipify("check --portable --format concise .").assert_exit_code(1).stdout;
        assert!(findings.contains(subject), "{name}: {findings}");
        assert!(!directory.hipify("report .").stdout.contains("100%"), "{name}");
    }
}

#[test]
fn comments_documents_and_backups_are_not_reported() {
    let directory = TestDirectory::with(&[
        ("run.sh", "# Build with nvcc.\necho install nvcc\n./program\n"),
        ("notes.md", "nvcc a.cu\n"),
        ("a.cu.orig", "__global__ void kernel() {}\n"),
        ("a.cu.o", "\0\0\0\0\0\0cudaFree"),
    ]);
    assert_eq!(directory.hipify("check --portable .").assert_exit_code(0).stdout, "");
}

#[test]
fn a_setting_or_a_flag_adds_an_extension() {
    let source = ("cuda/release.tmpl", "void release(void *buffer) { cudaFree(buffer); }\n");
    for (configuration, flags) in [("extensions = [\"tmpl\"]\n", ""), ("", "--extension .tmpl")] {
        let directory = TestDirectory::with(&[source, ("cuda/hipify.toml", configuration)]);
        directory.hipify(&format!("cuda -o hip --strict {flags}")).assert_exit_code(0);
        assert!(directory.read("hip/release.tmpl").contains("hipFree"));
    }
}

#[test]
fn an_unknown_nvidia_header_is_reported_unless_the_project_has_it() {
    let source = ("a.cu", "#include <cuda_future_api.h>\n");
    let findings =
        TestDirectory::with(&[source]).hipify("check --portable --format concise .").assert_exit_code(1).stdout;
    assert!(findings.contains("H102 `cuda_future_api.h`"), "{findings}");
    TestDirectory::with(&[source, ("include/cuda_future_api.h", "")]).hipify("check --portable .").assert_exit_code(0);
}

#[test]
fn a_hip_backend_is_named_first_with_its_switch() {
    let makefile = "ifdef WITH_ROCM\nCOMPILER = hipcc\nelse\nCOMPILER = nvcc\nendif\n";
    let directory = TestDirectory::with(&[("cuda/Makefile", makefile), ("cuda/a.cu", "void f() { cudaFree(0); }\n")]);
    let messages = directory.hipify("cuda -o hip").assert_exit_code(0).stderr;
    assert!(messages.starts_with("This project has a HIP backend of its own: `WITH_ROCM` selects it"), "{messages}");
    assert_eq!(directory.read("hip/Makefile"), makefile);
}

#[test]
fn installed_headers_that_need_support_headers_are_reported() {
    let lists = ("CMakeLists.txt", "install(DIRECTORY include/ DESTINATION include)\n");
    let vote = ("include/vote.cuh", "__device__ int vote(int value) { return __ballot_sync(~0u, value); }\n");
    let findings = TestDirectory::with(&[lists, vote]).hipify("check --portable .").assert_exit_code(1).stdout;
    assert!(findings.contains("`../hipify_support` from the installed `vote.cuh`"), "{findings}");
    let plain = ("include/plain.cuh", "cudaError_t release(void *buffer);\n");
    TestDirectory::with(&[lists, plain]).hipify("check --portable .").assert_exit_code(0);
}
