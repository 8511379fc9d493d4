#!/usr/bin/env python3
"""Measure the end-to-end effect of a lexer change: compare the CPU time of builds of hipify-rs on source trees.

Runs `check --portable` on one thread. It writes no files, so the lexer has its largest share of the time.
Prints a Markdown table, and fails if the builds' outputs differ. Needs Python 3.11.
"""

import argparse
import os
import resource
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

CHECK_ARGUMENTS = ("check", "--portable", "--format", "concise", "--fail-on", "never", "--no-config")


def run_check(build: str, tree: Path) -> tuple[float, bytes]:
    """Return the user and system CPU seconds and the standard output of one run of the command `build`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(
        [*shlex.split(build), *CHECK_ARGUMENTS, tree],
        env={**os.environ, "RAYON_NUM_THREADS": "1"},
        capture_output=True,
        check=False,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode != 0:
        sys.exit(f"`{build}` exited with {result.returncode} on {tree}:\n{result.stderr.decode(errors='replace')}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result.stdout


def measure_builds(builds: list[str], tree: Path, run_count: int) -> list[list[float]]:
    """Return `run_count` CPU times for each build. The builds alternate, so that changes in load affect all alike."""
    _, expected_output = run_check(builds[0], tree)
    samples: list[list[float]] = [[] for _ in builds]
    for _ in range(run_count):
        for build, build_samples in zip(builds, samples, strict=True):
            seconds, output = run_check(build, tree)
            if output != expected_output:
                sys.exit(f"`{build}` and `{builds[0]}` report different findings on {tree}")
            build_samples.append(seconds)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path, metavar="TREE")
    parser.add_argument(
        "--build", action="append", required=True, metavar="COMMAND", help="repeat it; the first is the baseline"
    )
    parser.add_argument("--runs", type=int, default=21, help="runs of each build on each tree, at least 2")
    args = parser.parse_args()
    if args.runs < 2:
        parser.error("--runs must be at least 2")
    print("| Tree | Build | Median CPU ms | Median change | Quartiles of the change |\n|---|---|---:|---:|---:|")
    for tree in args.trees:
        samples = measure_builds(args.build, tree, args.runs)
        for build, build_samples in zip(args.build, samples, strict=True):
            changes = [seconds / baseline - 1 for seconds, baseline in zip(build_samples, samples[0], strict=True)]
            lower, median, upper = statistics.quantiles(changes)
            milliseconds = 1000 * statistics.median(build_samples)
            print(f"| {tree} | `{build}` | {milliseconds:.0f} | {median:+.1%} | {lower:+.1%} to {upper:+.1%} |")


if __name__ == "__main__":
    main()
