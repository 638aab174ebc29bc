#!/usr/bin/env python3
"""Measures how much of Netty's own run-time list clinit-lint finds without access to it.

Netty's native-image.properties files are removed from its jars, and `io.netty` is initialized at build time.
A listed class is rediscovered if an error asks to defer it or a supertype, or, for a package, any class in it.
As a user would, the script defers what is reported and runs again, until no new class is reported.
"""

import argparse
import json
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

from corpus import download_with_dependencies


def merge_jars_without_properties(jars: list[Path], merged_jar: Path) -> set[str]:
    """Merges the jars' classes into one jar, and returns the names that they list for run time."""
    listed: set[str] = set()
    classes: dict[str, bytes] = {}
    for jar in jars:
        with zipfile.ZipFile(jar) as archive:
            for name in archive.namelist():
                if name.endswith("native-image.properties"):
                    for names in re.findall(r"--initialize-at-run-time=(\S+)", archive.read(name).decode()):
                        listed.update(names.split(","))
                elif name.endswith(".class"):
                    classes[name] = archive.read(name)
    with zipfile.ZipFile(merged_jar, "w") as archive:
        for name, content in classes.items():
            archive.writestr(name, content)
    return listed


def run_linter(binary: Path, jar: Path, graalvm: str, deferred: set[str]) -> str:
    options = ["--graalvm", graalvm, "--initialize-at-build-time=io.netty", "--format", "json"]
    if deferred:
        options.append("--initialize-at-run-time=" + ",".join(sorted(deferred)))
    return subprocess.run([binary, jar, *options], capture_output=True, text=True, check=False).stdout


def find_reported_classes(binary: Path, jar: Path, graalvm: str, deferred: set[str]) -> dict[str, str]:
    """The classes that errors ask to defer, each with a rule."""
    findings = json.loads(run_linter(binary, jar, graalvm, deferred))["findings"]
    errors = [finding for finding in findings if finding["severity"] == "error"]
    return {
        name: error["rule"]
        for error in errors
        for name in re.findall(r"--initialize-at-run-time=([\w.$]+)", error["help"])
    }


def get_superclasses(jar: Path, name: str) -> list[str]:
    header = subprocess.run(["javap", "-cp", jar, name], capture_output=True, text=True, check=False).stdout
    parent = re.search(r"\bclass \S+(?:<.*>)? extends (io\.netty[\w.$]+)", header)
    return [parent[1], *get_superclasses(jar, parent[1])] if parent else []


def find_cause(jar: Path, name: str, reported: dict[str, str]) -> str | None:
    members = [candidate for candidate in sorted(reported) if candidate.startswith(name + ".")]
    candidates = [name, *members, *get_superclasses(jar, name)]
    return next(
        (
            f"{reported[candidate]} in {candidate.rsplit('.', 1)[-1]}"
            for candidate in candidates
            if candidate in reported
        ),
        None,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--version", default="4.1.118.Final")
    parser.add_argument("--graalvm", default="17")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work_directory:
        jar = Path(work_directory, "netty.jar")
        listed = merge_jars_without_properties(
            download_with_dependencies(f"io.netty:netty-all:{arguments.version}"), jar
        )
        reported: dict[str, str] = {}
        rounds: dict[str, int] = {}
        while newly_reported := {
            name: rule
            for name, rule in find_reported_classes(
                arguments.binary.resolve(), jar, arguments.graalvm, set(reported)
            ).items()
            if name not in reported
        }:
            round_number = max(rounds.values(), default=0) + 1
            rounds |= dict.fromkeys(newly_reported, round_number)
            reported |= newly_reported
        first_run_reported = {name: rule for name, rule in reported.items() if rounds[name] == 1}
        first_run_causes = {name: find_cause(jar, name, first_run_reported) for name in sorted(listed)}
        final_causes = {name: cause or find_cause(jar, name, reported) for name, cause in first_run_causes.items()}
    for name, cause in final_causes.items():
        print(f"{'first' if first_run_causes[name] else 'later' if cause else 'MISSED':8}{name}  {cause or ''}")
    for label, causes, classes in [
        ("first run", first_run_causes, first_run_reported),
        ("all runs", final_causes, reported),
    ]:
        count = sum(cause is not None for cause in causes.values())
        print(f"{label}: {count} of {len(listed)} ({count / len(listed):.0%}), among {len(classes)} classes reported")


if __name__ == "__main__":
    main()
