#!/usr/bin/env python3
"""Time hipify-rs on generated files that repeat or nest one construct without end, under limits on CPU time and memory.

Prints a Markdown table, and fails if a case is too slow or ends in neither a result nor a message that names the file.
Needs Python 3.11. Build first: `cargo build --release`.
"""

import argparse
import re
import resource
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

BENCH_DIRECTORY = Path(__file__).resolve().parent
MEMORY_BYTES = 2 << 30
# CPU time, so that the result does not depend on the load of the machine.
CPU_SECONDS = 5
TIMEOUT_SECONDS = 120
# Build files of more than 1 MiB are not parsed.
SIZES = {"main.cu": 5_000_000, "Makefile": 1_000_000, "CMakeLists.txt": 1_000_000, "setup.py": 1_000_000}


def generate_text(parts: list[str], size: int) -> str:
    """Every second part is repeated, with `№` for its number and `→` for the next."""

    def insert_numbers(unit: str, number: int) -> str:
        return unit.replace("№", str(number)).replace("→", str(number + 1))

    count = size // sum(len(insert_numbers(unit, 99_999).encode()) for unit in parts[1::2])
    return "".join(
        "".join(insert_numbers(part, number) for number in range(count)) if index % 2 else part
        for index, part in enumerate(parts)
    )


def generate_cases(only: str) -> Iterator[tuple[str, str, str]]:
    """Each case's title, file name and text."""
    tables = tomllib.loads((BENCH_DIRECTORY / "worst_cases.toml").read_text(encoding="utf-8"))
    for file_name, table in tables.items():
        for title, case in table.items():
            parts, size = (case["parts"], case["bytes"]) if isinstance(case, dict) else (case, SIZES[file_name])
            if re.search(only, f"{file_name}: {title}"):
                yield f"{file_name}: {title}", file_name, generate_text(parts, size)


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_case(tool: Path, path: Path) -> tuple[float, str]:
    """Translate `path`, and return the CPU seconds and the result."""

    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command: list[str | Path] = [tool, path.parent, "--diff", "--rename"]
    if path.name == "CMakeLists.txt":
        # Only sources that keep their name have to be marked as HIP.
        command.pop()
    start = get_child_cpu_seconds()
    try:
        process = subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=TIMEOUT_SECONDS, preexec_fn=set_limits
        )
    except subprocess.TimeoutExpired:
        return get_child_cpu_seconds() - start, "FAILED: timeout"
    seconds = get_child_cpu_seconds() - start
    if process.returncode in (0, 1):
        return seconds, "done"
    if process.returncode == -signal.SIGKILL:
        return seconds, "FAILED: killed, as at the CPU time limit"
    is_named = process.returncode == 2 and f"error: {path}: ".encode() in process.stderr
    return seconds, "refused" if is_named else f"FAILED: status {process.returncode}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, default=BENCH_DIRECTORY.parents[1] / "target/release")
    parser.add_argument("--only", default="", help="a regular expression for the cases to run")
    args = parser.parse_args()
    print("| Case | CPU seconds | Result |\n|---|---:|---|")
    has_failed = False
    for title, file_name, text in generate_cases(args.only):
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, file_name)
            path.write_text(text, encoding="utf-8")
            seconds, result = run_case(args.release / "hipify-rs", path)
        has_failed |= result.startswith("FAILED")
        print(f"| {title} | {seconds:.2f} | {result} |", flush=True)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
