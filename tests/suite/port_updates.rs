//! A port records its flags, follows renames, survives interruptions and keeps its support headers current.

use std::fs;

use crate::cli::{CUDA, HIP, WARP, assert_says, names};
use crate::harness::{TestDirectory, get_repository_path, read_tree};
use crate::merge::{BODY, create_port, edit_file, remove_path, update_port};

const WARP_HEADER: &str = "hip/hipify_support/warp.h";
const OUTDATED_HEADER: &str = "// hipify: off\n// outdated\n";

fn move_path(directory: &TestDirectory, old_path: &str, new_path: &str) {
    fs::create_dir_all(directory.path(new_path).parent().unwrap()).unwrap();
    fs::rename(directory.path(old_path), directory.path(new_path)).unwrap();
}

#[test]
fn recorded_flags_apply_until_they_are_overridden() {
    let launch = "__global__ void k() {}\nvoid f() { k<<<1, 1>>>(); special(); }\n";
    let directory = TestDirectory::with(&[
        ("work/cuda/a.cu", launch),
        ("work/cuda/vendor/v.cu", CUDA),
        ("work/names.toml", "[functions]\nspecial = \"mapped\"\n"),
    ]);
    let map = directory.path("work/names.toml");
    let flags = format!("--rename --launch-syntax ggl --exclude vendor --fix narrow-shared-bytes --map {map:?}");
    directory.hipify(&format!("work/cuda -o work/hip {flags}")).assert_exit_code(0);
    let recorded = directory.read("work/hip/.hipify/options.toml");
    assert_says(&recorded, "\"$INPUT/../names.toml\"");
    assert_says(&recorded, "narrow-shared-bytes");

    move_path(&directory, "work/cuda", "cuda");
    move_path(&directory, "work/hip", "hip");
    move_path(&directory, "work/names.toml", "names.toml");
    assert_says(&update_port(&directory).assert_exit_code(0).stderr, "up to date");
    assert_eq!(directory.read("hip/.hipify/options.toml"), recorded);

    directory.hipify("cuda -o hip --no-rename --no-fix --launch-syntax chevrons").assert_exit_code(0);
    update_port(&directory).assert_exit_code(0);
    assert_says(&directory.read("hip/a.cu"), "k<<<1, 1>>>(); mapped();");
    assert_eq!(directory.read("hip/vendor/v.cu"), CUDA);
    assert!(!directory.read("hip/.hipify/options.toml").contains("narrow-shared-bytes"));

    directory.write("hip/.hipify/options.toml", "\u{FEFF}roc = false\r\nexlude = [\"vendor\"]\r\n");
    assert_says(&update_port(&directory).assert_exit_code(2).stderr, "unknown key `exlude`");
    directory.write("hip/.hipify/options.toml", "rename = 3\n");
    assert_says(&update_port(&directory).assert_exit_code(2).stderr, "--reset-options");
    directory.hipify("cuda -o hip --reset-options").assert_exit_code(0);
    assert_eq!(directory.read("hip/vendor/v.cu"), HIP);
    assert!(!directory.path("hip/.hipify/options.toml").exists());
}

#[test]
fn hand_edits_follow_a_file_that_is_moved_and_changed() {
    let directory = create_port(&[("old/notes.txt", "first\nsecond\nthird\n"), ("old/unused.txt", "unused\n")]);
    edit_file(&directory, "hip/a.cu", "one", "edited");
    edit_file(&directory, "hip/old/notes.txt", "first", "edited");
    remove_path(&directory, "hip/old/unused.txt");
    move_path(&directory, "cuda/a.cu", "cuda/src/b.cu");
    move_path(&directory, "cuda/old", "cuda/new");
    edit_file(&directory, "cuda/src/b.cu", "five", "upstream");
    let output = directory.hipify("cuda -o hip --rename").assert_exit_code(0);
    assert_says(&output.stderr, "hip/src/b.hip: renamed upstream from hip/a.cu");
    assert_eq!(names(&directory, "hip"), ["new/notes.txt", "src/b.hip"]);
    let expected = format!("{HIP}{BODY}").replace("one", "edited").replace("five", "upstream");
    assert_eq!(directory.read("hip/src/b.hip"), expected);
    assert_eq!(directory.read("hip/new/notes.txt"), "edited\nsecond\nthird\n");
    assert!(!directory.path("hip/old").exists());
}

#[test]
fn hand_edits_do_not_move_to_an_unrelated_file_or_to_the_rename_of_a_similar_one() {
    let directory = create_port(&[("similar.cu", &format!("{CUDA}{BODY}int six;\n"))]);
    edit_file(&directory, "hip/a.cu", "one", "edited");
    remove_path(&directory, "cuda/a.cu");
    move_path(&directory, "cuda/similar.cu", "cuda/renamed.cu");
    directory.write("cuda/unrelated.cu", "#include <cuda_runtime.h>\ncudaStream_t stream;\n");
    assert_says(&update_port(&directory).assert_exit_code(0).stderr, "hip/a.cu: removed upstream, but kept");
    assert_eq!(directory.read("hip/renamed.cu"), format!("{HIP}{BODY}int six;\n"));
}

#[test]
fn identical_files_are_paired_by_their_paths() {
    let directory = create_port(&[("old/x/k.cu", CUDA), ("old/y/k.cu", CUDA)]);
    directory.write("hip/old/y/k.cu", format!("{HIP}int edited;\n"));
    move_path(&directory, "cuda/old", "cuda/new");
    update_port(&directory).assert_exit_code(0);
    assert_eq!(directory.read("hip/new/x/k.cu"), HIP);
    assert_eq!(directory.read("hip/new/y/k.cu"), format!("{HIP}int edited;\n"));
}

#[cfg(unix)]
#[test]
fn the_changes_of_an_interrupted_run_are_not_hand_edits() {
    let directory = create_port(&[("removed.cu", CUDA), ("moved.txt", "first\nsecond\n"), ("updated.cu", WARP)]);
    // These files make the state larger than the file size limit.
    (0..500).for_each(|index| directory.write(format!("cuda/empty/{index}.txt"), ""));
    update_port(&directory).assert_exit_code(0);
    edit_file(&directory, "hip/a.cu", "one", "edited");
    edit_file(&directory, "hip/moved.txt", "first", "edited");
    let expected = read_tree(&directory.path("hip"));

    for is_killed in [false, true] {
        read_tree(&directory.path("cuda")).iter().for_each(|(path, bytes)| {
            directory.write(std::path::Path::new("branch").join(path), bytes);
        });
        remove_path(&directory, "branch/removed.cu");
        move_path(&directory, "branch/moved.txt", "branch/elsewhere.txt");
        edit_file(&directory, "branch/a.cu", "five", "branch");
        edit_file(&directory, "branch/updated.cu", "p[0]", "p[2]");
        directory.write("branch/added.cu", "cudaStream_t stream;\n");
        let output = crate::writing::run_with_file_size_limit(&directory, "branch -o hip --rename", is_killed);
        assert_ne!(output.status, 0);
        assert_says(&directory.read("hip/a.hip"), "branch");

        update_port(&directory).assert_exit_code(0);
        assert!(read_tree(&directory.path("hip")) == expected);
        assert!(!directory.path("hip/.hipify/journal").exists());
    }
}

#[test]
fn a_first_run_that_is_interrupted_while_it_publishes_is_finished() {
    let directory = create_port(&[("b.cu", CUDA)]);
    move_path(&directory, "hip/b.cu", "hip/.hipify/new/b.cu");
    update_port(&directory).assert_exit_code(0);
    assert_eq!(directory.read("hip/b.cu"), HIP);
}

#[test]
fn a_support_header_stays_while_any_file_includes_it() {
    let directory = create_port(&[("w.cu", WARP)]);
    let mut expected = names(&directory, "hip/hipify_support");
    directory.write("hip/added/own.hip", "#include \"../hipify_support/warp.h\"\n");
    remove_path(&directory, "cuda/w.cu");
    update_port(&directory).assert_exit_code(0);
    expected.retain(|name| name == "warp.h" || directory.read(WARP_HEADER).contains(&format!("#include \"{name}\"")));
    assert!(expected.iter().all(|name| directory.path("hip/hipify_support").join(name).exists()));
    remove_path(&directory, "hip/added");
    update_port(&directory).assert_exit_code(0);
    assert_eq!(names(&directory, "hip"), ["a.cu"]);
}

#[test]
fn support_headers_of_older_releases_are_updated_and_newer_ones_are_not_downgraded() {
    let directory = create_port(&[("w.cu", WARP)]);
    let current = directory.read(WARP_HEADER);
    let newer = current.replacen(env!("CARGO_PKG_VERSION"), "1000.0.0", 1);
    assert_ne!(newer, current);
    let edited = format!("{current}// edited\n");
    for (text, expected) in [(OUTDATED_HEADER, &current), (&newer, &newer), (&edited, &edited)] {
        let tree = TestDirectory::with(&[("hip/w.cu", &directory.read("hip/w.cu")), (WARP_HEADER, text)]);
        let is_updated = text != expected;
        assert_eq!(tree.hipify("hip --diff").stdout.contains("\n-// outdated\n"), is_updated);
        tree.hipify("hip -o copy").assert_exit_code(0);
        tree.hipify("hip --in-place").assert_exit_code(0);
        assert_eq!([&tree.read(WARP_HEADER), &tree.read("copy/hipify_support/warp.h")], [expected; 2]);
        let backup = fs::read_to_string(tree.path(format!("{WARP_HEADER}.prehip.1"))).ok();
        assert_eq!(backup.as_deref(), is_updated.then_some(text));
    }
}

#[test]
fn a_port_of_release_0_1_0_keeps_its_hand_edits() {
    let (directory, data) = (TestDirectory::with(&[]), get_repository_path("tests/ports/release_0_1_0"));
    for subdirectory in ["cuda", "hip", "hip/.hipify"] {
        for (path, bytes) in read_tree(&data.join(subdirectory)) {
            directory.write(std::path::Path::new(subdirectory).join(path), bytes);
        }
    }
    edit_file(&directory, "cuda/a.cu", "five", "upstream");
    move_path(&directory, "cuda/notes.txt", "cuda/README");
    update_port(&directory).assert_exit_code(0);
    let expected = format!("{HIP}{BODY}").replace("one", "edited").replace("five", "upstream");
    assert_eq!([directory.read("hip/a.cu"), directory.read("hip/README")], [&*expected, "edited\nsecond\nthird\n"]);
    assert!(!directory.path("hip/deleted.txt").exists());
    directory.hipify("cuda -o fresh").assert_exit_code(0);
    assert!(read_tree(&directory.path("hip/hipify_support")) == read_tree(&directory.path("fresh/hipify_support")));
}
