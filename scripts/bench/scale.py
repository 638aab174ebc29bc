#!/usr/bin/env python3
"""Lints generated worst-case projects at `--size` and at ten times that size."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import measure_command, select_median

JavaSources = Iterator[tuple[str, str]]


def generate_chain(size: int) -> JavaSources:
    for i in range(size):
        yield (
            f"C{i}",
            f"class C{i} {{ static final long V = {f'C{i + 1}.V + 1' if i + 1 < size else 'System.nanoTime()'}; }}",
        )


def generate_cycle(size: int) -> JavaSources:
    for i in range(size):
        yield f"C{i}", f"public class C{i} {{ public static final Object V = C{(i + 1) % size}.V; }}"


def generate_shared_calls(size: int) -> JavaSources:
    for i in range(size):
        yield f"C{i}", f"class C{i} {{ static final int V = S{i % 7}.run({i}, new Object()) + S{i}.run(1, null); }}"
        calls = " + ".join(f"S{j}.run(n + 1, o)" for j in (2 * i + 1, 2 * i + 2, i + 1) if j < size) or "n"
        yield (
            f"S{i}",
            f"class S{i} {{ static final Object LOCK = new Object(); static int run(int n, Object o) {{ return {calls}; }} }}",
        )


def generate_wide_hierarchy(size: int) -> JavaSources:
    items = ", ".join(f"new C{i}()" for i in range(size))
    yield (
        "Base",
        f"abstract class Base {{ static final Base[] ALL = {{{items}}}; static {{ for (Base b : ALL) b.id(); }} abstract int id(); }}",
    )
    for i in range(size):
        yield f"C{i}", f"class C{i} extends Base {{ static final Base ONE = new C{i}(); int id() {{ return {i}; }} }}"


def generate_deep_hierarchy(size: int) -> JavaSources:
    for i in range(size):
        yield f"C{i}", f"class C{i} {f'extends C{i - 1}' if i else ''} {{ static final Object ONE = new C{i}(); }}"


def generate_huge_enum(size: int) -> JavaSources:
    constants = ", ".join(
        f'K{i}("k{i}", {i})' + (" { int id() { return 1; } }" if i % 4 == 0 else "") for i in range(5 * size)
    )
    members = "final String text; E(String text, int n) { this.text = text; } int id() { return 0; }"
    yield "E", f"enum E {{ {constants}; {members} static {{ for (E e : values()) e.id(); }} }}"


def generate_huge_array(size: int) -> JavaSources:
    yield (
        "A",
        f"class A {{ static final Object[] ALL = {{{', '.join(f'new int[] {{{i}, Math.abs({i})}}' for i in range(10 * size))}}}; }}",
    )


def generate_deep_expression(size: int) -> JavaSources:
    total = " + ".join(["n()"] * 5 * size)
    yield (
        "A",
        f"class A {{ static int n() {{ return 1; }} static int SUM = {total}; static int NESTED = {'(1 + ' * size}n(){')' * size}; }}",
    )


def generate_fluent_calls(size: int) -> JavaSources:
    yield "A", f"class A {{ A next() {{ return this; }} static final A V = new A(){'.next()' * 5 * size}; }}"


def generate_call_chain(size: int) -> JavaSources:
    methods = " ".join(f"static Object m{i}() {{ return m{i + 1}(); }}" for i in range(5 * size))
    yield (
        "A",
        f"class A {{ static final Object V = m0(); {methods} static Object m{5 * size}() {{ return new java.util.Random(); }} }}",
    )


GENERATORS: list[Callable[[int], JavaSources]] = [
    generate_chain,
    generate_cycle,
    generate_shared_calls,
    generate_wide_hierarchy,
    generate_deep_hierarchy,
    generate_huge_enum,
    generate_huge_array,
    generate_deep_expression,
    generate_fluent_calls,
    generate_call_chain,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--size", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    for generate_sources in GENERATORS:
        workload = generate_sources.__name__.removeprefix("generate_")
        if arguments.workloads and workload not in arguments.workloads:
            continue
        measurements = []
        for size in (arguments.size, 10 * arguments.size):
            with tempfile.TemporaryDirectory() as directory:
                for name, text in generate_sources(size):
                    Path(directory, f"{name}.java").write_text(text)
                measurements.append(
                    select_median(
                        [
                            measure_command([arguments.binary, directory, "--format", "json"])
                            for _ in range(arguments.runs)
                        ]
                    )
                )
        small, large = measurements
        wall_ratio, cpu_ratio = large.wall_seconds / small.wall_seconds, large.cpu_seconds / small.cpu_seconds
        timing = f"{small.wall_seconds:.2f} s to {large.wall_seconds:.2f} s ({wall_ratio:.1f}x, CPU {cpu_ratio:.1f}x)"
        print(f"{workload:16} {timing}, {small.peak_rss_mib:.0f} to {large.peak_rss_mib:.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
