#!/usr/bin/env python3
"""Applies every fix to each case, and checks the result with javac, a JVM, and the case's Maven or Gradle build.

A case is a directory with an `expect` file. Notes are fixed too. Needs Linux, JDK 25, Maven and Gradle.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from cases import Finding, list_cases, read_arguments
from corpus import SCRIPT_DIRECTORY
from fixing import FixedProject, check_compilation, fix_project, get_class_directory
from oracle import JAVA, NETWORK_ISOLATION

# Each command evaluates the build's files, and builds nothing.
BUILD_COMMANDS = {
    r"pom\.xml": ["mvn", "--quiet", "--batch-mode", "validate"],
    r".*\.gradle(\.kts)?": ["gradle", "--quiet", "help"],
}


class CaseChecker:
    def __init__(self, oracle_directory: Path) -> None:
        self.oracle_directory = oracle_directory
        self.counts: Counter[str] = Counter()
        sources = [SCRIPT_DIRECTORY / f"{name}.java" for name in ("InitOracle", "ReadOracle")]
        subprocess.run(["javac", "-d", oracle_directory, *sources], check=True)

    def run_oracle(self, arguments: list[str], standard_input: str = "") -> list[list[str]]:
        options = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", "-XX:-PrintWarnings"]
        command = [*NETWORK_ISOLATION, str(JAVA), *options, "-cp", str(self.oracle_directory), *arguments]
        output = subprocess.check_output(command, input=standard_input, text=True, cwd=self.oracle_directory)
        return [line.split("\t") for line in output.splitlines()]

    def has_deadlock(self, class_directory: str, finding: Finding) -> bool:
        """Races every pair of the cycle's first classes that code in another class can trigger."""
        rows = self.run_oracle(["InitOracle", "closures", class_directory])
        accessible = {name for name, visibility, *_ in rows if visibility in ("public", "package")}
        classes = [name for name in finding["classes"] if name in accessible][:4]
        pairs = "".join(f"{first} {second}\n" for first in classes for second in classes if first < second)
        return any(row[2] == "deadlock" for row in self.run_oracle(["InitOracle", "race", class_directory], pairs))

    def has_uninitialized_read(self, class_directory: str, finding: Finding) -> bool:
        field_name = finding["message"].split("`")[1].rpartition(".")[2]
        rows = self.run_oracle(["ReadOracle", class_directory, *finding["classes"]])
        return any(re.fullmatch(rf"{re.escape(finding['classes'][0])}(\$\w+)?\.{field_name}", row[0]) for row in rows)

    def list_failing_classes(self, class_directory: str) -> set[str]:
        return {row[0] for row in self.run_oracle(["InitOracle", "closures", class_directory]) if row[2] != "ok"}

    def check_sources(self, project: FixedProject) -> None:
        if check_compilation(project) > 0:
            self.counts["cases with source fixes that lack dependencies, and gain no javac error"] += not project.errors
            return
        self.counts["cases with source fixes that compile"] += not project.errors
        before, after = (str(get_class_directory(directory)) for directory in (project.original, project.fixed))
        if project.errors:
            return
        old_failures = self.list_failing_classes(before)
        new_failures = self.list_failing_classes(after) - old_failures
        # A holder takes over the exception of an initializer that always failed.
        project.errors += [
            f"{name} fails to initialize" for name in new_failures if name.rpartition("$")[0] not in old_failures
        ]
        detectors = {"init-deadlock": self.has_deadlock, "uninitialized-read": self.has_uninitialized_read}
        for finding in project.cleared:
            if has_hazard := detectors.get(finding["rule"]):
                if has_hazard(after, finding):
                    project.errors.append(f"the JVM still shows: {finding['message']}")
                else:
                    shown_before = (
                        "shows before the fix and not after" if has_hazard(before, finding) else "never shows"
                    )
                    self.counts[f"{finding['rule']} findings that the JVM {shown_before}"] += 1

    def check_build(self, project: FixedProject) -> None:
        for pattern, command in BUILD_COMMANDS.items():
            if any(re.fullmatch(pattern, path.name) for path in project.changed_files):
                after = subprocess.run(command, cwd=project.fixed, capture_output=True, text=True, check=False)
                if after.returncode == 0:
                    self.counts[f"edited builds that {command[0]} reads"] += 1
                elif subprocess.run(command, cwd=project.original, capture_output=True, check=False).returncode == 0:
                    project.errors.append(f"{command[0]} fails: {after.stdout}{after.stderr}")
                else:
                    self.counts[f"edited builds that {command[0]} cannot read unedited either"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("directories", type=Path, nargs="+")
    parser.add_argument("--skip-builds", action="store_true", help="run neither Maven nor Gradle")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as oracle_directory:
        checker = CaseChecker(Path(oracle_directory))
        # A private registry, so that the Gradle daemon of this run is its own and exits soon after it.
        os.environ["GRADLE_OPTS"] = (
            f"-Dorg.gradle.daemon.registry.base={oracle_directory} -Dorg.gradle.daemon.idletimeout=120000"
        )
        for case in list_cases(arguments.directories):
            with tempfile.TemporaryDirectory() as scratch:
                project = fix_project(arguments.binary, case, Path(scratch), [*read_arguments(case), "--show-notes"])
                if project.has_source_changes():
                    checker.check_sources(project)
                if not arguments.skip_builds:
                    checker.check_build(project)
            checker.counts.update({"cases": 1, "cases with a fix": bool(project.changed_files)})
            checker.counts["cases that fail a check"] += bool(project.errors)
            for error in project.errors:
                print(f"{case.name}: {error}", flush=True)
    for label, count in sorted(checker.counts.items()):
        print(f"{count:4} {label}")
    sys.exit(checker.counts["cases that fail a check"] > 0)


if __name__ == "__main__":
    main()
