#!/usr/bin/env python3
"""Times each subcommand and format on the given source trees."""

import argparse

from measure import measure_command, select_median

FORMATS = ["human", "concise", "json", "sarif", "github", "gitlab", "checkstyle"]
COMMANDS = [
    *(f"--format {name}" for name in FORMATS),
    *(f"graph --format {name}" for name in ("dot", "json", "html")),
    *("classes", "why java.lang.String", "flags", "warmup"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("directories", nargs="+")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    for command in COMMANDS:
        command_lines = ([arguments.binary, *command.split(), directory] for directory in arguments.directories)
        measurements = (
            select_median([measure_command(command_line) for _ in range(arguments.runs)])
            for command_line in command_lines
        )
        print(f"{command:22}", *(f"{measurement.wall_seconds:7.3f} s" for measurement in measurements), flush=True)


if __name__ == "__main__":
    main()
