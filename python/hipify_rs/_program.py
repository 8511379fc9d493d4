"""Finds and runs the program that the wheel installs."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

# From `PREFIX/lib/python3.X/site-packages/hipify_rs` up to `PREFIX`.
_LEVELS_TO_PREFIX = 4


class HipifyError(RuntimeError):
    """The translation could not be done. The message names the file and the cause."""


def find_program() -> str:
    """The program beside this package: under build isolation or `--target` it is not in `sys.prefix`."""
    directories, ancestor = [], os.path.dirname(os.path.abspath(__file__))
    for _ in range(_LEVELS_TO_PREFIX):
        ancestor = os.path.dirname(ancestor)
        directories += [os.path.join(ancestor, "bin"), os.path.join(ancestor, "Scripts")]
    program = shutil.which("hipify-rs", path=os.pathsep.join([*directories, *os.get_exec_path()]))
    if program is None:
        raise HipifyError("the hipify-rs program is neither beside this package nor on PATH; reinstall hipify-rs")
    return program


def run_torch(flag: str, request: str) -> str:
    """Runs `hipify-rs torch FLAG` with `request` as its input, and returns its output. Findings go to `sys.stderr`."""
    command = [find_program(), "torch", flag]
    done = subprocess.run(command, input=request, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode != 0:
        raise HipifyError(done.stderr.strip().removeprefix("error: ") or f"hipify-rs ended with {done.returncode}")
    sys.stderr.write(done.stderr)
    return done.stdout
