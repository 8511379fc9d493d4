"""Replaces the translation in `torch.utils.cpp_extension`."""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any

from ._hipify import hipify
from ._program import HipifyError, run_torch


def translate_flags(lists: dict[str, list[str]]) -> dict[str, list[str]]:
    """Translates lists of flags. Each key is the name that `cpp_extension` has for its list, such as `nvcc`."""
    # A list that has flags for hipcc was chosen for ROCm, and is returned as it is.
    translated: dict[str, list[str]] = ast.literal_eval(run_torch("--python-flags", ascii(lists)))
    return translated


def _translate_extension(extension: Any) -> None:
    flags = extension.extra_compile_args if isinstance(extension.extra_compile_args, dict) else {}
    lists = {"nvcc": flags.get("nvcc"), "libraries": extension.libraries, "extra_link_args": extension.extra_link_args}
    translated = translate_flags({key: [str(flag) for flag in value or ()] for key, value in lists.items()})
    extension.libraries, extension.extra_link_args = translated["libraries"], translated["extra_link_args"]
    if "nvcc" in flags:
        extension.extra_compile_args = {**flags, "nvcc": translated["nvcc"]}


def _wrap_build_extensions(build_extensions: Callable[[Any], None]) -> Callable[[Any], None]:
    @functools.wraps(build_extensions)
    def build_translated_extensions(command: Any) -> None:
        for extension in command.extensions:
            _translate_extension(extension)
        build_extensions(command)

    return build_translated_extensions


def _wrap_jit_compile(jit_compile: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(jit_compile)
    def compile_with_translated_flags(*arguments: Any, **keywords: Any) -> Any:
        call = inspect.signature(jit_compile).bind(*arguments, **keywords)
        keys = ("extra_cuda_cflags", "extra_ldflags")
        call.arguments.update(translate_flags({key: [str(flag) for flag in call.arguments[key] or ()] for key in keys}))
        return jit_compile(*call.args, **call.kwargs)

    return compile_with_translated_flags


def use_in_torch() -> None:
    """Makes `torch.utils.cpp_extension` translate sources and nvcc's flags with hipify-rs.

    Call it before `CUDAExtension` or `load`. Raises `HipifyError` for a PyTorch whose hipify is version 1, since its
    headers have other class names.
    """
    version = importlib.import_module("torch.utils.hipify").__version__
    if int(version.split(".")[0]) < 2:
        raise HipifyError(f"this PyTorch has hipify {version}; hipify-rs writes the names of version 2")
    hipify_module = vars(importlib.import_module("torch.utils.hipify.hipify_python"))
    if hipify_module["hipify"] is hipify:
        return
    hipify_module["hipify"] = hipify
    # Callers import `load` and `BuildExtension` by name, so the functions that those call are replaced.
    extension_module = vars(importlib.import_module("torch.utils.cpp_extension"))
    extension_module["_jit_compile"] = _wrap_jit_compile(extension_module["_jit_compile"])
    command_class = extension_module["BuildExtension"]
    command_class.build_extensions = _wrap_build_extensions(command_class.build_extensions)
