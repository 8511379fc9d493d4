#!/usr/bin/env python3
"""Time every way of calling hipify-rs on a tree and on one file, beside its peers and `cp -r`.

Prints a Markdown table. Build first: `cargo build --release --bins --examples`.
"""

import argparse
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CHECK_FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab")
# Its arguments are a tree, the module's directory, a file for the call's seconds, and the output directory.
PYTHON_CALLER = """
import sys, time
sys.path.insert(0, sys.argv[2])
from {module} import hipify
start = time.perf_counter()
hipify(sys.argv[1], output_directory=sys.argv[4], includes=["*"], is_pytorch_extension=True)
with open(sys.argv[3], "w") as clock:
    print(time.perf_counter() - start, file=clock)
"""


@dataclass
class Job:
    name: str
    command: list[str | Path]
    prepare: Callable[[], object] = lambda: None
    # For hipify-rs, 1 means findings or a diff. For Python it means an exception.
    worst_status: int = 1
    # The command writes its own time to this file.
    clock: Path | None = None


def run_once(job: Job) -> tuple[float, int]:
    """Wall seconds and peak kilobytes."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    words = [str(word) for word in job.command]
    child = os.posix_spawnp(words[0], words, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    if not 0 <= os.waitstatus_to_exitcode(status) <= job.worst_status:
        sys.exit(f"failed: {' '.join(words)}")
    return float(job.clock.read_text()) if job.clock else seconds, usage.ru_maxrss


def run_warm(job: Job) -> tuple[float, int]:
    """The second of two runs. A virtual machine gives idle memory back, and the first run pays to get it again."""
    job.prepare()
    run_once(job)
    job.prepare()
    return run_once(job)


def measure(jobs: list[Job], runs: int) -> Iterator[str]:
    """The jobs take turns, so that a busy moment of the machine falls on all of them alike."""
    samples: dict[str, list[tuple[float, int]]] = {job.name: [] for job in jobs}
    for _ in range(runs):
        for job in jobs:
            samples[job.name].append(run_warm(job))
    for name, taken in samples.items():
        median = statistics.median(seconds for seconds, _ in taken)
        yield f"| {name} | {median * 1000:,.1f} | {max(peak for _, peak in taken) / 1024:.0f} |"


def tree_jobs(args: argparse.Namespace, scratch: Path) -> Iterator[Job]:
    tree, tool, out = args.tree.resolve(), args.release / "hipify-rs", scratch / "out"

    def clear() -> None:
        shutil.rmtree(out, ignore_errors=True)

    def copy() -> None:
        clear()
        shutil.copytree(tree, out, symlinks=True)

    yield Job("`cp -r`", ["cp", "-r", tree, out], clear)
    port = Job("`-o OUT`", [tool, tree, "-o", out], clear)

    def make_port() -> None:
        clear()
        run_once(port)

    yield port
    yield Job("`-o OUT`, second run", port.command, make_port)
    yield Job("`-o OUT --diff`", [*port.command, "--diff"], make_port)
    yield Job("`edits`", [tool, "edits", out], make_port)
    yield Job("`--in-place`", [tool, out, "--in-place"], copy)
    yield Job("`--diff`", [tool, tree, "--diff"])
    for name in CHECK_FORMATS:
        yield Job(f"`check --format {name}`", [tool, "check", "--format", name, tree])
    yield Job("`report -o report.html`", [tool, "report", tree, "-o", scratch / "report.html"])
    yield Job("`shim`", [tool, "shim", tree, "-o", out], clear)
    yield Job("library", [args.release / "examples/port_tree", tree])

    modules = {"hipify_rs": (REPOSITORY / "python", "hipify_rs")}
    if args.hipify_torch:
        modules["hipify_torch"] = (args.hipify_torch, "hipify_torch.v2.hipify_python")
    for name, (directory, module) in modules.items():
        clock = scratch / "seconds"
        python: list[str | Path] = [sys.executable, "-c", PYTHON_CALLER.format(module=module)]
        beside, into_copy = [*python, out, directory, clock, out], [*python, tree, directory, clock, out]
        yield Job(f"`{name}.hipify()`, the call", beside, copy, worst_status=0, clock=clock)
        yield Job(f"`{name}.hipify()`, the process", beside, copy, worst_status=0)
        yield Job(f"`{name}.hipify()` into a copy, the process", into_copy, clear, worst_status=0)


def file_jobs(args: argparse.Namespace) -> Iterator[Job]:
    tool = args.release / "hipify-rs"
    yield Job("one file", [tool, args.file])
    yield Job("one file, `check`", [tool, "check", args.file])
    yield Job("one file, perl front", [tool, "perl", "-quiet-warnings", args.file])
    if args.hipify_perl:
        yield Job("one file, hipify-perl", ["perl", args.hipify_perl, "-quiet-warnings", args.file])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--file", type=Path, help="a source file for the one-file rows")
    parser.add_argument("--hipify-perl", type=Path, help="AMD's script")
    parser.add_argument("--hipify-torch", type=Path, help="a checkout of ROCm/hipify_torch")
    parser.add_argument("--release", type=Path, default=REPOSITORY / "target/release")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--only", default="", help="a regular expression for the jobs to run")
    args = parser.parse_args()
    os.environ["PATH"] = f"{args.release.resolve()}{os.pathsep}{os.environ['PATH']}"
    print("| Job | Median ms | Peak MB |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        groups = [(tree_jobs(args, Path(scratch)), args.runs), (file_jobs(args), args.runs * 5 if args.file else 0)]
        for jobs, runs in groups:
            for row in measure([job for job in jobs if runs and re.search(args.only, job.name)], runs):
                print(row, flush=True)


if __name__ == "__main__":
    main()
