#!/usr/bin/env python3
"""Compares the Maven plugin's findings with those of --resolve-dependencies, and times what it adds to a warm build.

Run plugins/install first. Each directory contains Maven projects with an `expect` file, which gives their options.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cases import collect_findings, copy_project, list_cases, read_arguments

GOAL = "dev.clinitlint:clinit-lint-maven-plugin:0.1.0:check"


def run_maven(project: Path, arguments: list[str]) -> float:
    """Returns the elapsed seconds."""
    start = time.perf_counter()
    result = subprocess.run(
        ["mvn", "--batch-mode", *arguments], cwd=project, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise SystemExit(f"{project.name}: the build failed: {result.stdout}")
    return time.perf_counter() - start


def compare_case(binary: Path, case: Path, run_count: int) -> bool:
    with tempfile.TemporaryDirectory() as directory:
        project, report = copy_project(case, Path(directory, case.name)), Path(directory, "report.json")
        arguments = [argument for argument in read_arguments(case) if argument != "--resolve-dependencies"]
        expected = collect_findings(binary, project, ["--resolve-dependencies", *arguments])
        options = [f"-Dclinit.executable={binary.resolve()}", "-Dclinit.failOn=never"]
        options.append("-Dclinit.arguments=" + ",".join([*arguments, "--format=json", f"--output={report}"]))
        run_maven(project, [*options, "compile", GOAL])
        is_equal = bool(json.loads(report.read_text())["findings"] == expected)
        line = f"{case.name:40} {len(expected):3} findings, {'equal' if is_equal else 'DIFFERENT'}"
        warm_build = ["--offline", *options, "compile"]
        if durations := [
            run_maven(project, [*warm_build, GOAL]) - run_maven(project, warm_build) for _ in range(run_count)
        ]:
            line += f", adds {statistics.median(durations):.2f} s"
    print(line, flush=True)
    return is_equal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("directories", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=3, help="the number of timed builds")
    arguments = parser.parse_args()
    results = [compare_case(arguments.binary, case, arguments.runs) for case in list_cases(arguments.directories)]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
