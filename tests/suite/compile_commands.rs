//! `-p`: include directories from a compilation database.

use serde_json::json;

use crate::harness::TestDirectory;

const USER_DEFINED_API: &str = "inline int cudaFree(void *) { return 0; }\n";
const CALLER: &str = "#include <backend.h>\nint main() { return cudaFree(0); }\n";

#[test]
fn each_entry_applies_to_its_file_and_the_headers_it_includes() {
    let directory = TestDirectory::with(&[
        ("src/a/include/backend.h", "#include <impl.h>\n"),
        ("src/b/include/backend.h", "#include <impl.h>\n"),
        ("cpu/impl.h", USER_DEFINED_API),
        ("gpu/impl.h", "#include <cuda_runtime.h>\n"),
        ("src/a/main.cpp", CALLER),
        ("src/b/main.cpp", CALLER),
    ]);
    let database = json!([
        {"directory": "src/a", "file": "main.cpp", "command": "g++ -Iinclude -I../../cpu -c main.cpp"},
        {"directory": "src/b", "file": "main.cpp", "arguments": ["g++", "-isystem", "../../cpu", "-Iinclude", "-I../../gpu"]},
    ]);
    directory.write("compile_commands.json", database.to_string());
    directory.hipify("src -o hip -p .").assert_exit_code(0);
    assert!(directory.read("hip/a/main.cpp").contains("cudaFree"));
    assert!(directory.read("hip/b/main.cpp").contains("hipFree"));
}

#[test]
fn list_options_and_nested_response_files_are_read() {
    let directory = TestDirectory::with(&[
        ("include/backend.h", USER_DEFINED_API),
        ("src/main.cpp", CALLER),
        ("inner.rsp", "\u{FEFF}-Iinclude\r\n@outer.rsp\r\n"),
        ("outer.rsp", "@inner.rsp"),
    ]);
    for (flags, expected_name) in [
        ("-Iother,include", "cudaFree"),
        ("--include-path=other,include", "cudaFree"),
        ("--options-file=missing.rsp,inner.rsp", "cudaFree"),
        ("-optf outer.rsp", "cudaFree"),
        ("@outer.rsp", "cudaFree"),
        ("-iquote include", "hipFree"),
    ] {
        let database = json!([{"directory": ".", "file": "src/main.cpp", "command": format!("nvcc {flags}")}]);
        directory.write("db.json", database.to_string());
        assert!(
            directory.hipify("src/main.cpp -p db.json").assert_exit_code(0).stdout.contains(expected_name),
            "{flags}"
        );
    }
}
