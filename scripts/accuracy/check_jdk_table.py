#!/usr/bin/env python3
"""Checks the API table against the objects that the JDK really creates.

It creates JDK objects through public constants, constructors and factory methods, and applies the checks of GraalVM's
image heap to all that each retains. It then stores each expression in a static field of a build-time class, and compares
that verdict with clinit-lint's. The JVM has no network, sees no other process, and can write only to a scratch directory.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from builder_install import CACHE, run_tool
from builder_oracle import run_builder
from oracle import NETWORK_ISOLATION
from score_builder import is_build_failure

SOURCES = Path(__file__).resolve().with_name("jdk_table")
MODULES = """java.base java.logging java.management java.naming java.net.http java.prefs java.scripting java.sql java.xml
    jdk.httpserver jdk.net"""
# Makes every mount read-only except the working directory, then runs its arguments.
READ_ONLY_ROOT = """set -e; mount --bind . .; cd "$PWD"
    findmnt -rno TARGET | grep -vxF "$PWD" | grep -vE '^/(proc|sys|dev)' | xargs -n1 mount -o remount,bind,ro; exec "$@" """
HOLDER = """package table; class Holder{0} {{ static Object value;
    static {{ try {{ value = {1}; }} catch (Throwable error) {{ throw new Error(error); }} }} }}\n"""


class Sample(NamedTuple):
    member: str
    expression: str
    refused_class: str


def get_initialization_rules() -> Path:
    """Returns the builder's own report of when it initializes the JDK's classes."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "Main.java").write_text("class Main { public static void main(String[] arguments) {} }")
        run_tool("javac", "Main.java", cwd=Path(scratch))
        return run_builder([Path(scratch)], "Main", ["-H:+PrintClassInitialization"]).with_suffix(".csv")


def enumerate_samples() -> list[Sample]:
    inputs = [run_tool("java", "--version"), MODULES, *(file.read_text() for file in sorted(SOURCES.glob("*.java")))]
    cached = CACHE / f"jdk-objects-{hashlib.sha256(''.join(inputs).encode()).hexdigest()[:24]}.tsv"
    if not cached.exists():
        rules = get_initialization_rules()
        opened_packages = [
            f"--add-opens={module}/{package}=ALL-UNNAMED"
            for module in re.findall(r"(?m)^[\w.]+", run_tool("java", "--list-modules"))
            if re.match(r"java\.|jdk\.(httpserver|net|management|zipfs|localedata|naming|charsets|security)", module)
            for package in re.findall(r"(?m)^(?:(?:qualified )?exports|contains) (\S+)", run_tool("java", "-d", module))
        ]
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "opens.txt").write_text("\n".join(opened_packages))
            command = [*NETWORK_ISOLATION, "--pid", "--fork", "--mount-proc", "sh", "-c", READ_ONLY_ROOT, "sh", "java"]
            command += ["@opens.txt", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", f"-Duser.home={scratch}"]
            command += [f"-Djava.io.tmpdir={scratch}", str(SOURCES / "ObjectEnumerator.java"), str(rules)]
            cached.write_text(run_tool(*command, *MODULES.split(), cwd=Path(scratch)))
    rows = (line.split("\t") for line in cached.read_text().splitlines())
    return [Sample(*row[1:]) for row in rows if row[0] == "object"]


def find_reported_indexes(binary: str, samples: list[Sample], options: list[str]) -> set[int]:
    """Returns the indexes of the `samples` for which `binary` announces a build failure."""
    with tempfile.TemporaryDirectory() as scratch:
        for index, sample in enumerate(samples):
            Path(scratch, f"Holder{index}.java").write_text(HOLDER.format(index, sample.expression))
        reads = "".join(f"System.out.println(Holder{index}.value);\n" for index in range(len(samples)))
        Path(scratch, "Reader.java").write_text(f"package table; class Reader {{ void read() {{ {reads} }} }}")
        command = [binary, scratch, "--native-image=yes", "--initialize-at-build-time=table", "--format=json", *options]
        findings = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["findings"]
    names = (name for finding in filter(is_build_failure, findings) for name in finding["classes"])
    return {int(name.removeprefix("table.Holder")) for name in names if name.startswith("table.Holder")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to the binary.")
    parser.add_argument("binary")
    arguments, options = parser.parse_known_args()
    samples = enumerate_samples()
    reported = find_reported_indexes(arguments.binary, samples, options)
    refused = {index for index, sample in enumerate(samples) if sample.refused_class}
    for index in sorted(refused ^ reported):
        print("missed" if index in refused else "false", *samples[index], sep="\t")
    print(f"{len(samples)} expressions; {len(refused & reported)} of {len(refused)} refusals reported; ", end="")
    print(f"{len(reported - refused)} false failures")
    sys.exit(refused != reported)


if __name__ == "__main__":
    main()
