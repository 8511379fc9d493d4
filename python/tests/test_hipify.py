"""Tests of the installed wheel."""

import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

import hipify_rs
from hipify_rs import GeneratedFileCleaner, HipifyError, hipify

FILES = {
    "csrc/kernel.cu": '#include <ATen/cuda/CUDAContext.h>\n#include "cuda/stream.h"\nvoid f() { cudaFree(0); }\n',
    "csrc/cuda/stream.h": "#include <cuda_runtime.h>\ncudaStream_t stream();\n",
    "csrc/bind.cpp": "int bind();\n",
    "csrc/unused.cu": "void g() { cudaFree(0); }\n",
}


@pytest.fixture
def project(tmp_path):
    top = tmp_path / "my extensión"
    for name, text in FILES.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    return top


def as_cpp_extension(project, **more):
    return hipify(
        project_directory=str(project),
        output_directory=str(project),
        header_include_dirs=[],
        includes=[f"{project}/*"],
        extra_files=[f"{project}/csrc/kernel.cu", f"{project}/csrc/bind.cpp"],
        show_detailed=True,
        is_pytorch_extension=True,
        hipify_extra_files_only=True,
        **more,
    )


def test_results_are_keyed_by_absolute_path(project):
    results = {path: result.asdict() for path, result in as_cpp_extension(project).items()}
    top = f"{project}/csrc"
    assert results == {
        f"{top}/kernel.cu": {"hipified_path": f"{top}/kernel.hip", "status": "[ok]"},
        f"{top}/cuda/stream.h": {"hipified_path": f"{top}/hip/stream.h", "status": "[ok]"},
        f"{top}/bind.cpp": {"hipified_path": f"{top}/bind.cpp", "status": "[skipped, no changes]"},
    }
    assert '<ATen/hip/HIPContext.h>\n#include "hip/stream.h"' in Path(top, "kernel.hip").read_text()


def test_a_copy_in_the_build_directory_is_translated_as_vllm_asks(project, tmp_path):
    source, build = project / "csrc", tmp_path / "build" / "csrc"
    shutil.copytree(source, build)
    results = hipify(
        source,
        output_directory=build,
        includes=[source / "*"],
        extra_files=[build / "kernel.cu"],
        is_pytorch_extension=True,
        hipify_extra_files_only=True,
    )
    assert results[str(build / "kernel.cu")].hipified_path == str(build / "kernel.hip")
    assert "hipStream_t" in (build / "hip/stream.h").read_text()
    assert not list(source.rglob("*hip*"))


def test_the_default_output_is_a_copy_with_hip_directories(project):
    results = hipify(project, includes="./*", show_progress=False)
    assert results[f"{project}_amd/csrc/unused.cu"].hipified_path == f"{project}_amd/csrc/hip/unused.hip"


@pytest.mark.parametrize("keep", [False, True])
def test_the_cleaner_removes_what_the_call_created(project, keep):
    before = set(project.rglob("*"))
    with GeneratedFileCleaner(keep_intermediates=keep) as cleaner:
        as_cpp_extension(project, clean_ctx=cleaner)
        during = set(project.rglob("*"))
    assert len([path for path in during - before if ".hipify" not in path.parts]) == 3
    assert set(project.rglob("*")) == (during if keep else before)


def test_progress_and_findings_are_printed(project, capsys):
    (project / "csrc/kernel.cu").write_text("void f() { cudaVDPAUGetDevice(0, 0, 0); }\n")
    as_cpp_extension(project)
    printed = capsys.readouterr()
    assert "bind.cpp [skipped, no changes]" in printed.out
    assert "kernel.cu:1:12:" in printed.err
    as_cpp_extension(project, show_progress=False)
    assert capsys.readouterr().out == ""


def test_a_missing_source_raises(project):
    (project / "csrc/kernel.cu").unlink()
    with pytest.raises(HipifyError, match=r"kernel\.cu"):
        as_cpp_extension(project)


def torch_with_hipify(monkeypatch, version):
    module = types.SimpleNamespace(hipify=None)
    monkeypatch.setitem(sys.modules, "torch.utils.hipify", types.SimpleNamespace(__version__=version))
    monkeypatch.setitem(sys.modules, "torch.utils.hipify.hipify_python", module)
    monkeypatch.setitem(sys.modules, "torch.utils.cpp_extension", create_extension_module())
    return module


def create_extension_module():
    class BuildExtension:
        def build_extensions(self):
            self.built = self.extensions

    def jit_compile(name, extra_cuda_cflags, extra_ldflags, verbose=False):
        return extra_cuda_cflags, extra_ldflags

    return types.SimpleNamespace(BuildExtension=BuildExtension, _jit_compile=jit_compile)


def test_use_in_torch_translates_flags_and_libraries(monkeypatch):
    torch_with_hipify(monkeypatch, "2.0.0")
    hipify_rs.use_in_torch()
    module = sys.modules["torch.utils.cpp_extension"]
    flags = ["-O3", "-gencode", "arch=compute_80,code=sm_80", "-Xcompiler=-Wall,-fPIC", "-DNAME='é\\\"'"]
    expected = ["-O3", "-Wall", "-fPIC", flags[-1]]
    assert module._jit_compile("name", flags, None) == (expected, [])
    assert module._jit_compile("name", None, extra_ldflags=["-lcufft"]) == ([], ["-lhipfft"])

    command = module.BuildExtension()
    arguments = {"cxx": ["-G"], "nvcc": flags}
    command.extensions = [types.SimpleNamespace(extra_compile_args=arguments, libraries=["cublas"], extra_link_args=[])]
    command.build_extensions()
    assert command.built[0].extra_compile_args == {"cxx": ["-G"], "nvcc": expected}
    assert command.built[0].libraries == ["hipblas"]


def test_use_in_torch_replaces_version_2_only(monkeypatch):
    module = torch_with_hipify(monkeypatch, "1.0.0")
    with pytest.raises(HipifyError, match="version 2"):
        hipify_rs.use_in_torch()
    assert module.hipify is None
    module = torch_with_hipify(monkeypatch, "2.0.0")
    hipify_rs.use_in_torch()
    assert module.hipify is hipify


def test_the_package_runs_the_program_without_path():
    done = subprocess.run([sys.executable, "-m", "hipify_rs", "-"], input=b"cudaFree(0);", capture_output=True, env={})
    assert done.returncode == 0
    assert done.stdout.endswith(b"hipFree(0);")
