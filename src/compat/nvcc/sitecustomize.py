"""Makes PyTorch for ROCm build extensions with hipify-rs. `hipify-rs build` puts this directory on PYTHONPATH."""

from __future__ import annotations

import importlib
import importlib.machinery
import os
import sys
from collections.abc import Sequence
from types import ModuleType

_DIRECTORY = os.path.dirname(os.path.abspath(__file__))


class _ExtensionLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if sys.modules["torch"].version.hip:
            importlib.import_module("hipify_rs").use_in_torch()
            # Setup scripts test this and run its nvcc. PyTorch for ROCm does not read it.
            vars(module)["CUDA_HOME"] = os.path.dirname(_DIRECTORY)


class _ExtensionFinder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != "torch.utils.cpp_extension":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec and spec.origin:
            spec.loader = _ExtensionLoader(name, spec.origin)
        return spec


sys.meta_path.insert(0, _ExtensionFinder())

# This module hides the environment's own.
_hidden = importlib.machinery.PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != _DIRECTORY])
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(importlib.import_module("importlib.util").module_from_spec(_hidden))
