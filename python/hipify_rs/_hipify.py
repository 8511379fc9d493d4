"""`hipify`, with the arguments and results that `torch.utils.cpp_extension` expects."""

from __future__ import annotations

import enum
import json
import os
from collections.abc import Iterable
from typing import TypeVar, Union

from ._cleaner import GeneratedFileCleaner
from ._program import run_torch

_Path = Union[str, "os.PathLike[str]"]
_Item = TypeVar("_Item")


class CurrentState(enum.Enum):
    """As in hipify_torch. Every result that `hipify` returns is `DONE`."""

    INITIALIZED = 1
    DONE = 2


class HipifyResult:
    """What became of one file. `hipified_path` is the file to compile, or `None` for an earlier run's output."""

    def __init__(self, current_state: CurrentState, hipified_path: str | None, status: str = "") -> None:
        self.current_state = current_state
        self.hipified_path = hipified_path
        self.status = status

    def __repr__(self) -> str:
        return f"HipifyResult(hipified_path={self.hipified_path!r}, status={self.status!r})"

    def asdict(self) -> dict[str, str | None]:
        """The entry that `hipify-rs torch --dump-dict-file` writes."""
        return {"hipified_path": self.hipified_path, "status": self.status}


def _as_list(items: Iterable[_Item]) -> list[object]:
    """Callers pass a lone pattern where a list is meant."""
    return [items] if isinstance(items, str) else list(items)


def hipify(
    project_directory: _Path,
    show_detailed: bool = False,
    extensions: Iterable[str] | None = None,
    header_extensions: Iterable[str] = (),
    output_directory: _Path = "",
    header_include_dirs: Iterable[_Path] = (),
    includes: Iterable[_Path] = ("*",),
    extra_files: Iterable[_Path] = (),
    out_of_place_only: bool = False,
    ignores: Iterable[_Path] = (),
    show_progress: bool = True,
    hip_clang_launch: bool = False,
    is_pytorch_extension: bool = False,
    hipify_extra_files_only: bool = False,
    clean_ctx: GeneratedFileCleaner | None = None,
    *,
    extra_extensions: Iterable[str] = (),
    custom_map_list: _Path = "",
) -> dict[str, HipifyResult]:
    """Translates a project, and returns the result for each file by its absolute path.

    The positional arguments are those of `torch.utils.hipify.hipify_python.hipify`.
    `show_detailed`, `header_extensions`, `out_of_place_only` and `hip_clang_launch` have no effect.
    Raises `HipifyError` when a file cannot be read, translated or written.
    """
    project = os.path.abspath(project_directory)
    request: dict[str, object] = {
        "project_directory": project,
        "output_directory": output_directory or project + "_amd",
        "header_include_dirs": _as_list(header_include_dirs),
        "includes": _as_list(includes),
        "ignores": _as_list(ignores),
        "extra_files": _as_list(extra_files),
        "extra_extensions": _as_list(extra_extensions),
        "custom_map_list": custom_map_list or "",
        "hipify_extra_files_only": bool(hipify_extra_files_only),
        "is_pytorch_extension": bool(is_pytorch_extension),
    }
    if extensions is not None:
        request["extensions"] = _as_list(extensions)
    reply = json.loads(run_torch("--python", json.dumps(request, default=os.fsdecode)))

    if clean_ctx is not None:
        clean_ctx.files_to_clean.update(filter(os.path.isfile, reply["created"]))
        clean_ctx.dirs_to_clean.extend(filter(os.path.isdir, reply["created"]))
    results = {
        path: HipifyResult(CurrentState.DONE, entry["hipified_path"], entry["status"])
        for path, entry in reply["files"].items()
    }
    if show_progress:
        # One write, since builds often run Python unbuffered.
        print("".join(f"{path} -> {it.hipified_path} {it.status}\n" for path, it in results.items()), end="")
    return results
