#!/usr/bin/env python3
"""Prints the CPU time of fixes, formats and --changed-since on generated findings, at `--size` and at ten times that."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from commands import FORMATS
from measure import measure_command

ProjectFiles = Iterator[tuple[str, str]]
MAX_RATIO = 12
OPTIONS = [
    *(f"--format {name}" for name in FORMATS),
    "--changed-since HEAD",
    "--diff --unsafe-fixes",
    # Last, because it changes the files.
    "--fix --unsafe-fixes",
]


def format_early_read(index: int) -> str:
    return f"static final int SUM{index} = get{index}(); static final int[] PARTS{index} = {{1}};\n"


def format_getter(index: int) -> str:
    return f"static int get{index}() {{ return PARTS{index}[0]; }}\n"


def generate_early_reads(size: int) -> ProjectFiles:
    for i in range(size):
        yield f"C{i}.java", f"class C{i} {{\n{format_early_read(i)}{format_getter(i)}}}\n"


def generate_one_class(size: int) -> ProjectFiles:
    fields = (f"private static final Random R{i} = new Random();\n" for i in range(size))
    methods = (f"int draw{i}() {{ return R{i}.nextInt(); }}\n" for i in range(size))
    yield "A.java", f"import java.util.Random;\nclass A {{\n{''.join(fields)}{''.join(methods)}}}\n"


def generate_small_cycles(size: int) -> ProjectFiles:
    for i in range(size):
        members = f"static final Object DEFAULT = new Sub{i}(); public static Object get() {{ return DEFAULT; }}"
        yield f"Base{i}.java", f"public class Base{i} {{ {members} }}\n"
        yield f"Sub{i}.java", f"public class Sub{i} extends Base{i} {{}}\n"


def generate_large_cycle(size: int) -> ProjectFiles:
    for i in range(size):
        fields = (f"private static final Object F{step} = C{(i + step) % size}.create();" for step in (1, 2))
        methods = "public static Object create() { return new Object(); } boolean test() { return F1 == F2; }"
        yield f"C{i}.java", f"public class C{i} {{ {' '.join(fields)} {methods} }}\n"


def generate_options(size: int) -> ProjectFiles:
    yield "Dockerfile", "FROM graalvm\nRUN native-image @native.args -jar app.jar\n"
    yield "native.args", "".join(f"--initialize-at-build-time=C{i}\n" for i in range(size))
    for i in range(size):
        yield f"C{i}.java", f"class C{i} {{ static final Object SECRET = new java.security.SecureRandom(); }}\n"


GENERATORS: list[Callable[[int], ProjectFiles]] = [
    generate_early_reads,
    generate_one_class,
    generate_small_cycles,
    generate_large_cycle,
    generate_options,
]


def measure_options(binary: str, files: ProjectFiles) -> list[float]:
    """The CPU seconds for each of `OPTIONS`."""
    with tempfile.TemporaryDirectory() as directory:
        for name, text in files:
            Path(directory, name).write_text(text)
        git = ["git", "-C", directory, "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        for subcommand in ("init --quiet", "add --all", "commit --quiet --message bench"):
            subprocess.run([*git, *subcommand.split()], check=True)
        return [measure_command([binary, directory, *options.split()]).cpu_seconds for options in OPTIONS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--size", type=int, default=200)
    arguments = parser.parse_args()
    max_ratio = 0.0
    for generate_files in GENERATORS:
        workload = generate_files.__name__.removeprefix("generate_")
        if arguments.workloads and workload not in arguments.workloads:
            continue
        sizes = (arguments.size, 10 * arguments.size)
        durations = (measure_options(arguments.binary, generate_files(size)) for size in sizes)
        for options, small, large in zip(OPTIONS, *durations, strict=True):
            max_ratio = max(max_ratio, large / small)
            print(f"{workload:14} {options:22} {small:.2f} s to {large:.2f} s ({large / small:.1f}x)", flush=True)
    sys.exit(max_ratio > MAX_RATIO)


if __name__ == "__main__":
    main()
