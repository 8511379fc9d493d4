"""CUDA to HIP for PyTorch extensions: hipify_torch's interface (version 2) over the hipify-rs program."""

from ._cleaner import GeneratedFileCleaner
from ._hipify import CurrentState, HipifyResult, hipify
from ._program import HipifyError
from ._torch import use_in_torch

__all__ = ["CurrentState", "GeneratedFileCleaner", "HipifyError", "HipifyResult", "hipify", "use_in_torch"]
