#!/usr/bin/env python3
"""Times the default run and ast-grep on one source tree, in alternating runs."""

import argparse
from pathlib import Path

from measure import measure_command, select_median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("directory")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    linter_command = [arguments.binary, arguments.directory, "--format", "json"]
    ast_grep_command = [
        "ast-grep",
        "scan",
        "--rule",
        str(Path(__file__).with_name("ast-grep-rules.yml")),
        "--json=stream",
        arguments.directory,
    ]
    measure_command(linter_command)
    runs = [(measure_command(linter_command), measure_command(ast_grep_command)) for _ in range(arguments.runs)]
    linter, ast_grep = (select_median(list(measurements)) for measurements in zip(*runs, strict=True))
    speedup = ast_grep.wall_seconds / linter.wall_seconds
    print(
        f"{speedup:.1f}x ast-grep: {linter.wall_seconds:.2f} s against {ast_grep.wall_seconds:.2f} s,"
        f" peak {linter.peak_rss_mib:.0f} MiB"
    )


if __name__ == "__main__":
    main()
