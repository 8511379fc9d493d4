//! Every kind of output is recognized by its recorded hash, and exposes no more than its source.
#![cfg(unix)]

use std::fs::{self, File};
use std::time::SystemTime;

use crate::cli::{CUDA, HIP, assert_says, names};
use crate::harness::{TestDirectory, read_tree};
use crate::writing::{get_mode, pad_text, run_with_file_size_limit, set_mode};

/// Each command that generates a file from `src/a.cu`, with the path of that file.
const GENERATORS: [(&str, &str); 5] = [
    ("src/a.cu -o out/a.hip", "out/a.hip"),
    ("perl src/a.cu -o out/a.hip", "out/a.hip"),
    ("torch --project-directory src", "src/a.hip"),
    ("cmake-step --folder out --root src --depfile out/stamp.d --stamp out/stamp src/a.cu", "out/0/a.cu"),
    ("shim src -o out", "out/cuda_runtime.h"),
];

fn list_backups(directory: &TestDirectory) -> Vec<String> {
    names(directory, "").into_iter().filter(|name| name.contains(".prehip")).collect()
}

#[test]
fn generated_files_are_backed_up_only_after_a_hand_edit() {
    for (arguments, path) in GENERATORS {
        let directory = TestDirectory::with(&[]);
        for name in ["cudaFreeHost", "cudaMalloc", "cudaMemset"].repeat(3) {
            directory.write("src/a.cu", format!("{CUDA}void f() {{ {name}(0); }}\n"));
            directory.hipify(arguments).assert_exit_code(0);
            File::open(directory.path(path)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        assert_eq!(list_backups(&directory), [""; 0], "{arguments}");

        let edited = directory.read(path) + "// edited\n";
        directory.write(path, &edited);
        let output = directory.hipify(arguments).assert_exit_code(0);
        let [backup] = &list_backups(&directory)[..] else { panic!("{arguments}: {}", output.stderr) };
        assert_eq!(directory.read(backup), edited);
        assert_says(&output.stderr, backup);
    }
}

#[test]
fn parallel_runs_share_one_record() {
    let directory = TestDirectory::with(&[]);
    for round in 0..6 {
        std::thread::scope(|scope| {
            for index in 0..6 {
                directory.write(format!("{index}.cu"), format!("{CUDA}int round_{round};\n"));
                let directory = &directory;
                scope.spawn(move || directory.hipify(&format!("{index}.cu -o out/{index}.hip")).assert_exit_code(0));
            }
        });
    }
    assert_eq!(names(&directory, "out").len(), 6);
    assert!(directory.read("out/.hipify/outputs").lines().count() < 36);
}

#[test]
fn the_output_of_a_private_source_is_private() {
    for (arguments, path) in &GENERATORS[..4] {
        let directory = TestDirectory::with(&[("src/a.cu", CUDA)]);
        set_mode(&directory, "src/a.cu", 0o600);
        directory.hipify(arguments).assert_exit_code(0);
        assert_eq!(get_mode(&directory, path), 0o600, "{arguments}");
    }
}

#[test]
fn a_merge_base_is_as_private_as_its_source_and_is_deleted_with_its_file() {
    let files = [("src/a.cu", CUDA), ("src/key", "secret 1\n"), ("src/private/key", "secret 2\n")];
    let directory = TestDirectory::with(&files);
    let list_pack_modes = |text: &str| -> Vec<u32> {
        let paths = names(&directory, "hip/.hipify").into_iter().map(|name| format!("hip/.hipify/{name}"));
        paths.filter(|path| directory.read(path).contains(text)).map(|path| get_mode(&directory, &path)).collect()
    };
    set_mode(&directory, "src/private", 0o700);
    directory.hipify("src -o hip").assert_exit_code(0);
    assert_eq!(list_pack_modes("secret 2"), [0o600]);
    set_mode(&directory, "src/key", 0o600);
    directory.hipify("src -o hip").assert_exit_code(0);
    assert_eq!((list_pack_modes("secret 1"), get_mode(&directory, "hip/key")), (vec![0o600], 0o600));
    fs::remove_file(directory.path("hip/key")).unwrap();
    directory.hipify("src -o hip").assert_exit_code(0);
    assert_eq!(list_pack_modes("secret 1"), [0_u32; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn copies_and_replacements_keep_the_acl() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const ATTRIBUTE: &str = "system.posix_acl_access";

    // Tag, permissions and ID: the owner and user 4242 may read and write, the group and others may not.
    let entries: [(u16, u16, i32); 5] = [(1, 6, -1), (2, 6, 4242), (4, 0, -1), (16, 6, -1), (32, 0, -1)];
    let mut acl = 2_u32.to_le_bytes().to_vec();
    for (tag, permissions, id) in entries {
        acl.extend([&tag.to_le_bytes()[..], &permissions.to_le_bytes(), &id.to_le_bytes()].concat());
    }
    let directory = TestDirectory::with(&[("src/a.cu", CUDA)]);
    setxattr(directory.path("src/a.cu"), ATTRIBUTE, &acl, XattrFlags::empty()).unwrap();
    for arguments in ["src -o hip", "src/a.cu -o one.hip", "src --in-place"] {
        directory.hipify(arguments).assert_exit_code(0);
    }
    for path in ["hip/a.cu", "one.hip", "src/a.cu", "src/a.cu.prehip"] {
        let mut buffer = [0; 64];
        let length = getxattr(directory.path(path), ATTRIBUTE, &mut buffer[..]).unwrap();
        assert_eq!(buffer[..length], acl, "{path}");
    }
}

#[test]
fn an_interrupted_run_in_place_is_finished_with_the_same_result() {
    let header = pad_text("__global__ void k(int *p) { p[threadIdx.x / warpSize] = threadIdx.x % 32; }\n");
    let includer = format!("{CUDA}#include \"../include/k.cuh\"\n");
    let files = [("src/include/k.cuh", &*header), ("src/main/a.cu", &includer), ("src/unrelated/b.cu", CUDA)];
    let expected = TestDirectory::with(&files);
    expected.hipify("src --in-place").assert_exit_code(0);
    assert_ne!(expected.read("src/include/k.cuh"), header);
    for is_killed in [false, true] {
        let directory = TestDirectory::with(&files);
        assert_ne!(run_with_file_size_limit(&directory, "src --in-place", is_killed).status, 0);
        assert_eq!(directory.read("src/main/a.cu"), includer);
        directory.hipify("src --in-place").assert_exit_code(0);
        assert!(read_tree(&directory.path("src")) == read_tree(&expected.path("src")));
        assert_eq!(fs::read_dir(directory.path("src/include")).unwrap().count(), 2);
    }
}

#[test]
fn an_in_place_run_that_is_killed_between_two_replacements_is_finished() {
    // The second hard link makes the backup a copy, and only the UTF-16 original exceeds the file size limit.
    let header = format!("\u{feff}__global__ void k(int *p) {{ *p = warpSize; }}\n{}", "// padding\n".repeat(500));
    let [expected, directory] = [(); 2].map(|()| {
        let directory = TestDirectory::with(&[("src/a.cu", &format!("{CUDA}#include \"k.cuh\"\n"))]);
        directory.write("src/k.cuh", header.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
        fs::hard_link(directory.path("src/k.cuh"), directory.path("link")).unwrap();
        directory
    });
    expected.hipify("src --in-place").assert_exit_code(0);
    // The support headers would exceed the limit.
    fs::create_dir(directory.path("src/hipify_support")).unwrap();
    for (name, bytes) in read_tree(&expected.path("src/hipify_support")) {
        fs::write(directory.path("src/hipify_support").join(name), bytes).unwrap();
    }
    run_with_file_size_limit(&directory, "src --in-place", true).assert_exit_code(-1);
    assert_says(&directory.read("src/a.cu"), "hipFree");
    directory.hipify("src --in-place").assert_exit_code(0);
    assert!(read_tree(&directory.path("src")) == read_tree(&expected.path("src")));
}

#[test]
fn perl_in_place_translates_a_source_that_is_newer_than_its_prehip_file() {
    for (old_text, added, expected) in [
        (CUDA, "cudaStream_t stream;\n", format!("{HIP}hipStream_t stream;\n")),
        ("int plain;\n", "int added;\n", "int plain;\nint added;\n".into()),
    ] {
        let directory = TestDirectory::with(&[("a.cu", old_text)]);
        directory.hipify("perl -inplace a.cu").assert_exit_code(0);
        let (old_output, new_text) = (directory.read("a.cu"), format!("{old_text}{added}"));
        directory.write("a.cu", &new_text);
        assert_says(&directory.hipify("perl -inplace a.cu").assert_exit_code(0).stderr, "kept as a.cu.prehip.1");
        let texts = ["a.cu", "a.cu.prehip", "a.cu.prehip.1"].map(|path| directory.read(path));
        assert_eq!(texts, [&*expected, &new_text, old_text]);

        // Some builds update the `.prehip` file instead.
        directory.write("a.cu.prehip", old_text);
        assert_eq!(directory.hipify("perl -inplace a.cu").assert_exit_code(0).stderr, "");
        assert_eq!(directory.read("a.cu"), old_output);
    }
}

#[test]
fn a_torch_copy_of_release_0_1_0_follows_the_project() {
    let hash = xxhash_rust::xxh3::xxh3_64(b"int old;\n");
    let record = format!(r#"{{"version":1,"files":{{"a.h":{hash},"edited.h":{hash},"removed.h":{hash}}}}}"#);
    let directory = TestDirectory::with(&[
        ("p/a.h", "int new_;\n"),
        ("p/edited.h", "int new_;\n"),
        ("out/a.h", "int old;\n"),
        ("out/edited.h", "int edited;\n"),
        ("out/removed.h", "int old;\n"),
        ("out/.hipify-copy.json", &record),
    ]);
    let output = directory.hipify("torch --project-directory p --output-directory out").assert_exit_code(0);
    assert_says(&output.stderr, "edited.h was edited");
    assert_eq!(names(&directory, "out"), ["a.h", "edited.h"]);
    assert_eq!(["out/a.h", "out/edited.h"].map(|path| directory.read(path)), ["int new_;\n", "int edited;\n"]);
}
