"""Compiles programs in one javac run, and records in one JVM run which of them have their hazard."""

import hashlib
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from composition import Program
from templates import TEMPLATE_DIRECTORY

ORACLE_SOURCE = TEMPLATE_DIRECTORY / "ProgramOracle.java"
# Digits only, so that it survives changes of case.
ENVIRONMENT_MARKER = "7305918264"
# Short runs take the least processor time without the optimizing compiler and concurrent collector.
JVM_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m"]


@dataclass(frozen=True)
class Verdicts:
    # Has `sources` and `classes`, each with one subdirectory for each package.
    directory: Path
    hazardous_packages: set[str]
    # The exception of each program whose initialization failed.
    exceptions: dict[str, str]


def compile_programs(programs: list[Program], directory: Path) -> None:
    paths = []
    for program in programs:
        package_directory = directory / "sources" / program.package
        package_directory.mkdir(parents=True, exist_ok=True)
        for name, text in program.sources.items():
            (package_directory / name).write_text(text, encoding="utf-8")
            paths.append(f"sources/{program.package}/{name}")
    (directory / "sources.txt").write_text("\n".join(paths))
    options = [*(f"-J{option}" for option in JVM_OPTIONS), "-proc:none", "-nowarn", "-XDsuppressNotes"]
    if subprocess.run(["javac", *options, "-d", "classes", "@sources.txt"], cwd=directory, check=False).returncode:
        raise SystemExit(f"javac rejected the programs in {directory}")


def run_oracle(directory: Path) -> str:
    options = [*JVM_OPTIONS, "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED", "-cp", "classes"]
    command = ["java", *options, f"-Duser.name={ENVIRONMENT_MARKER}", str(ORACLE_SOURCE), "classes", ENVIRONMENT_MARKER]
    environment = os.environ | {"GENERATOR_TOKEN": ENVIRONMENT_MARKER}
    return subprocess.check_output(command, cwd=directory, env=environment, text=True)


def get_verdicts(programs: list[Program], work_directory: Path) -> Verdicts:
    """Reuses the subdirectory of `work_directory` that an earlier call wrote for the same sources and oracle."""
    digest = hashlib.sha256(ORACLE_SOURCE.read_bytes() + repr([program.sources for program in programs]).encode())
    directory = work_directory.resolve() / digest.hexdigest()[:12]
    verdict_file = directory / "verdicts.txt"
    if not verdict_file.exists():
        compile_programs(programs, directory)
        verdict_file.write_text(run_oracle(directory))
    rows = {package: words for package, *words in map(str.split, verdict_file.read_text().splitlines())}
    exceptions = {package: " ".join(words[1:]) for package, words in rows.items() if words[:1] == ["failed"]}
    hazardous_packages = {program.package for program in programs if program.rule in rows[program.package]}
    return Verdicts(directory, hazardous_packages, exceptions)
