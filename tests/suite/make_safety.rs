//! A Makefile's translation changes compiler and linker invocations, and no other command.

use crate::harness::{TestDirectory, run};

const COMPILERS: [&str; 5] = ["nvcc", "/usr/local/cuda/bin/nvcc", "ccache nvcc", "$(NVCC)", "$(Q)$(NVCC)"];

const FLAGS: [&str; 12] = [
    "-arch=sm_80",
    "-arch=$(ARCH)",
    "-gencode arch=compute_70,code=sm_70",
    "--use_fast_math",
    "-G",
    "-t 4",
    "--ftz=true",
    "-std=c++11",
    "-Xcompiler -Wall",
    "-lcudart",
    "-I$(CUDA_PATH)/include",
    "-L/usr/local/cuda/lib64",
];

const VARIABLES: [&str; 7] = ["ARCH", "NVCC", "CUDA_PATH", "FLAGS", "NVCCFLAGS", "ALL", "LIST_a"];

/// Uses outside compiler commands. `VALUE` is a flag or a reference, `NAME` a variable, and `TARGET` the rule's target.
const OTHER_USES: [&str; 19] = [
    "TARGET:\n\t./bench VALUE\n",
    "TARGET:\n\tls $(NAME)/objects\n",
    "TARGET:\n\tcp nvcc VALUE output\n",
    "TARGET:\n\t@echo VALUE > flags.txt\n",
    "TARGET:\n\techo VALUE | ./filter\n",
    "TARGET:\n\tcd build && python3 generate.py \"a VALUE b\" VALUE\n",
    "TARGET:\n\t$(RUNNER) nvcc VALUE\n",
    "TARGET:\n\tls $(addsuffix /objects,$(strip ${NAME}))\n",
    "TARGET:\n\tls $(foreach item,$(NAME),out/$(item))\n",
    "TARGET:\n\t$(call pack,$(NAME))\n",
    "TARGET:\n\tls $(LIST_$(KEY))\n",
    "TARGET:\n\tls $(NAME:sm_%=%)\n",
    "TARGET:\n\tls $(if $(NAME),set,empty)\n",
    "TARGET_DIR = out/$(NAME)\nTARGET:\n\tls $(TARGET_DIR)\n",
    "TARGET: LOCAL = VALUE\nTARGET:\n\t./bench $(LOCAL)\n",
    "define TARGET_steps\n./first VALUE\n./second\nendef\nTARGET:\n\t$(TARGET_steps)\n",
    "$(eval TARGET_ARGS += VALUE)\nTARGET:\n\t./bench $(TARGET_ARGS)\n",
    "TARGET:\nifeq ($(ARCH),sm_80)\n\t./ampere\nelse\n\t./generic\nendif\n",
    "TARGET:\nifdef NAME\n\t./defined\nendif\n",
];

/// Returns a Makefile and its targets.
fn generate_makefile(random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let mut choose = |items: &[&'static str]| items[random.usize(..items.len())];
    let mut text = String::from("ARCH = sm_80\nCUDA_PATH = /usr/local/cuda\nQ = @\nKEY = a\nRUNNER = ./runner\n");
    text += &format!("pack = tar cf archive.tar $(1)\nNVCC = {}\n", choose(&["nvcc", "$(CUDA_PATH)/bin/nvcc"]));
    for name in ["FLAGS", "NVCCFLAGS", "LIST_a"] {
        text += &format!("{name} {} {} {}\n", choose(&["=", ":=", "+="]), choose(&FLAGS), choose(&FLAGS));
    }
    text += "ALL = $(FLAGS) $(LIST_a)\n";
    text += &format!("compile:\n\t{} $(ALL) $(NVCCFLAGS) {} -c a.cu\n", choose(&COMPILERS), choose(&FLAGS));
    let targets = ["first", "second", "third"].map(str::to_owned).to_vec();
    for target in &targets {
        let value = choose(&["$(NAME)", "FLAG"]).replace("FLAG", choose(&FLAGS));
        let rule = choose(&OTHER_USES).replace("VALUE", &value).replace("TARGET", target);
        text += &rule.replace("NAME", choose(&VARIABLES));
    }
    (text, targets)
}

fn print_commands(directory: &TestDirectory, path: &str, targets: &[String]) -> String {
    let mut make = directory.command("make");
    make.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    run(make.args(["-n", "-s", "-C", path]).args(targets), b"").assert_exit_code(0).stdout
}

#[test]
fn generated_makefiles_print_the_same_commands_apart_from_compilers() {
    let (mut random, directory) = (fastrand::Rng::with_seed(13), TestDirectory::with(&[]));
    let makefiles: Vec<_> = (0..250).map(|_| generate_makefile(&mut random)).collect();
    for (index, (text, _)) in makefiles.iter().enumerate() {
        directory.write(format!("cuda/{index}/Makefile"), text);
    }
    directory.hipify("cuda -o default").assert_exit_code(0);
    directory.hipify("cuda -o named --arch gfx90a:xnack+").assert_exit_code(0);
    for (index, (text, targets)) in makefiles.iter().enumerate() {
        let expected = print_commands(&directory, &format!("cuda/{index}"), targets);
        for port in ["default", "named"] {
            let path = format!("{port}/{index}");
            let output = directory.read(format!("{path}/Makefile"));
            assert_eq!(print_commands(&directory, &path, targets), expected, "input:\n{text}\noutput:\n{output}");
            assert!(output.contains("hipcc"), "the compiler is not translated:\n{output}");
        }
    }
}

/// Returns the translated Makefile and the findings.
/// Returns the translation, less its definition of `HIP_ARCH`, and the findings.
fn translate_makefile(text: &str) -> (String, String) {
    let directory = TestDirectory::with(&[("cuda/Makefile", text)]);
    directory.hipify("cuda -o hip --arch gfx90a").assert_exit_code(0);
    let output = directory.read("hip/Makefile").replacen("HIP_ARCH ?= gfx90a\n", "", 1);
    (output, directory.hipify("check --portable --format concise cuda").stdout)
}

#[test]
fn gpu_variable_in_a_path_keeps_its_value_and_can_still_be_overridden() {
    let directory =
        TestDirectory::with(&[("cuda/Makefile", "ARCH = sm_80\nall:\n\tnvcc -arch=$(ARCH) -o $(ARCH)/a a.cu\n")]);
    directory.hipify("cuda -o hip --arch gfx90a").assert_exit_code(0);
    assert_eq!(print_commands(&directory, "hip", &[]), "hipcc --offload-arch=gfx90a -o sm_80/a a.cu\n");
    let overridden = print_commands(&directory, "hip", &["ARCH=gfx942".to_owned()]);
    assert_eq!(overridden, "hipcc --offload-arch=gfx942 -o gfx942/a a.cu\n");
}

#[test]
fn flags_shared_with_another_program_are_kept_and_reported() {
    let (output, findings) = translate_makefile("F = --ftz=true\nall:\n\tnvcc $(F) a.cu\n\t./bench $(F)\n");
    assert!(output.starts_with("F = --ftz=true\n"), "{output}");
    assert!(findings.contains("Makefile:1:5: H151"), "{findings}");
}

#[test]
fn toolkit_directory_in_another_command_is_kept_while_compilers_use_rocm() {
    let rule = "all:\n\tg++ -L$(ROOT)/lib64 a.o\n\tcp a.so $(ROOT)/lib64\n";
    let (output, findings) = translate_makefile(&format!("ROOT = /usr/local/cuda\n{rule}"));
    let expected_rule = rule.replace("-L$(ROOT)/lib64", "-L$(ROCM_PATH)/lib");
    assert_eq!(output, format!("ROCM_PATH ?= /opt/rocm\nROOT = /usr/local/cuda\n{expected_rule}"));
    assert!(findings.contains("H255"), "{findings}");
}

#[test]
fn toolkit_directory_is_distinguished_from_a_project_directory_named_cuda() {
    for (directory, expected) in [("/usr/local/cuda/3.0/cuda", "/opt/rocm"), ("/usr/src/app/cuda", "/usr/src/app/cuda")]
    {
        let (output, _) = translate_makefile(&format!("ROOT = {directory}\nall:\n\tnvcc -I$(ROOT)/include a.cu\n"));
        assert!(output.starts_with(&format!("ROOT = {expected}\n")), "{output}");
    }
}

const TOOLKIT_RULE: &str = "all:\n\t$(ROOT)/bin/nvcc -I$(ROOT)/include -L$(ROOT)/lib64 a.cu\n";
const ROCM_COMMAND: &str = "hipcc --offload-arch=gfx90a -I/opt/rocm/include -L/opt/rocm/lib a.cu\n";

#[test]
fn prefix_of_bin_nvcc_is_translated_as_the_toolkit_directory() {
    let assignment = "ROOT = /opt/apps/cuda\n";
    for makefile in [
        format!("{assignment}{TOOLKIT_RULE}"),
        format!("{assignment}{TOOLKIT_RULE}").replace("ROOT", "CUDA_HOME"),
        format!("{assignment}{TOOLKIT_RULE}copy:\n\tcp a.so $(ROOT)/lib64\n"),
        TOOLKIT_RULE.replace("$(ROOT)", "/opt/apps/cuda"),
        format!("include config.mk\n{TOOLKIT_RULE}"),
    ] {
        let directory = TestDirectory::with(&[("cuda/Makefile", &makefile), ("cuda/config.mk", assignment)]);
        directory.hipify("cuda -o hip --arch gfx90a").assert_exit_code(0);
        assert_eq!(print_commands(&directory, "hip", &[]), ROCM_COMMAND, "{makefile}");
        if makefile.contains("copy:") {
            assert_eq!(print_commands(&directory, "hip", &["copy".to_owned()]), "cp a.so /opt/apps/cuda/lib64\n");
        }
    }
}

#[test]
fn toolkit_variable_that_cannot_be_translated_is_reported() {
    for (assignment, rule, is_reported) in [
        ("CUDA_HOME = /opt/apps/cuda\n", "all:\n\tnvcc -I$(CUDA_HOME)/include a.cu\n", true),
        ("ROOT = /opt/conda\n", TOOLKIT_RULE, true),
        ("ROOT = $(HOME)/cuda\n", TOOLKIT_RULE, true),
        ("ROOT = /opt/conda\n", "all:\n\t$(ROOT)/bin/nvcc a.cu\n", false),
        ("CUDA_DIR = src/cuda\n", "all:\n\tnvcc -I$(CUDA_DIR)/include a.cu\n", false),
        ("CUDA_HOME = /opt/rocm\n", "all:\n\tnvcc -I$(CUDA_HOME)/include a.cu\n", false),
    ] {
        let (output, findings) = translate_makefile(&format!("{assignment}{rule}"));
        assert!(output.starts_with(assignment), "{output}");
        assert_eq!(findings.contains("H255"), is_reported, "{assignment}{rule}{findings}");
    }
}

#[test]
fn quoted_text_and_operands_of_nvcc_are_kept() {
    for arguments in [
        r#"-DUSAGE="\"app -t 4 -G file\"""#,
        "-DUSAGE='\"app \\\n\t-G file\"'",
        "`./flags -t 4 -G`",
        "$$(./flags -t 4 -G)",
        "-Xlinker -t a.cu",
    ] {
        let (output, _) = translate_makefile(&format!("all:\n\tnvcc {arguments}\n"));
        assert_eq!(output, format!("all:\n\thipcc --offload-arch=$(HIP_ARCH) {arguments}\n"));
    }
}

#[test]
fn backups_are_not_build_files() {
    let directory = TestDirectory::with(&[]);
    let suffixes = ["prehip", "prehip.2", "bak", "BAK", "bak2", "orig", "old", "in~", "~1~", "linux.save", "bak-2024"];
    for suffix in suffixes {
        directory.write(format!("Makefile.{suffix}"), "CC = nvcc\n");
    }
    assert_eq!(directory.hipify("check --format concise .").assert_exit_code(0).stdout, "");
}

#[test]
fn uses_in_including_and_included_files_count() {
    let settings = "ARCH = sm_80\nFLAGS = -arch=$(ARCH)\nOPTIONS = --ftz=true\nall:\n\tnvcc $(FLAGS) $(OPTIONS) a.cu\n";
    let uses = "show:\n\tls $(ARCH)/objects $(OPTIONS)\n";
    for (makefile, fragment) in [(settings, uses), (uses, settings)] {
        let makefile = format!("TOP = .\ninclude $(TOP)/shared/rules.mk\n{makefile}");
        let directory = TestDirectory::with(&[("cuda/Makefile", &makefile), ("cuda/shared/rules.mk", fragment)]);
        directory.hipify("cuda -o hip").assert_exit_code(0);
        assert_eq!(print_commands(&directory, "hip", &["show".to_owned()]), "ls sm_80/objects --ftz=true\n");
    }
}

#[test]
fn a_bare_export_does_not_pass_the_default_rocm_path_to_hipcc() {
    let test_directory = TestDirectory::with(&[
        ("cuda/Makefile", "export\ninclude gpu.mk\n"),
        ("cuda/gpu.mk", "a: a.cu\n\tnvcc -I$(CUDA_HOME)/include a.cu -o a\n"),
        ("cuda/a.cu", "__global__ void k() {}\n"),
    ]);
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    let makefile = test_directory.read("hip/gpu.mk");
    assert!(makefile.contains("ROCM_PATH ?= /opt/rocm\nunexport ROCM_PATH\n"), "{makefile}");
}
