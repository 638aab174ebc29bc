#!/usr/bin/env python3
"""Compares clinit-lint with other Java analyzers on one library of the accuracy corpus.

Error Prone runs only its deadlock check, inside javac. SpotBugs runs on the jar with its default detectors.
Semgrep, which must be on the PATH, matches the patterns of semgrep-rules.yml.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import measure_command, select_median

sys.path.append(str(Path(__file__).parents[1] / "accuracy"))
from corpus import Library, download_with_dependencies, select_libraries
from oracle import JAVA

JAVAC_PACKAGES = ["api", "code", "comp", "file", "main", "model", "parser", "processing", "tree", "util"]
# Each tool's command, and a regular expression that captures the class name in its deadlock reports.
ToolCommands = dict[str, tuple[list[str], str]]


def resolve_classpath(artifact: str) -> str:
    return os.pathsep.join(map(str, download_with_dependencies(artifact)))


def build_tool_commands(binary: str, library: Library, output_directory: str) -> ToolCommands:
    sources, dependency_classpath = library.get_source_directory(), library.get_classpath()
    files = [str(file) for file in sources.rglob("*.java") if file.name != "module-info.java"]
    javac = [
        str(JAVA.with_name("javac")),
        "-XDcompilePolicy=simple",
        "--should-stop=ifError=FLOW",
        "-d",
        output_directory,
    ]
    javac += [f"-J--add-opens=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED" for name in JAVAC_PACKAGES]
    javac += [
        "-cp",
        dependency_classpath,
        "-processorpath",
        resolve_classpath("com.google.errorprone:error_prone_core:2.42.0"),
    ]
    javac += ["-Xplugin:ErrorProne -XepDisableAllChecks -Xep:ClassInitializationDeadlock:WARN", *files]
    spotbugs = [
        str(JAVA),
        "-cp",
        resolve_classpath("com.github.spotbugs:spotbugs:4.9.8"),
        "edu.umd.cs.findbugs.FindBugs2",
    ]
    spotbugs += ["-low", "-auxclasspath", dependency_classpath, *map(str, library.get_jars())]
    semgrep = ["semgrep", "scan", "--metrics=off", "--disable-version-check", "--no-git-ignore", "--config"]
    semgrep += [str(Path(__file__).with_name("semgrep-rules.yml")), str(sources)]
    linter = [binary, "--classpath", dependency_classpath, "--format", "concise"]
    return {
        "clinit-lint, sources": ([*linter, str(sources)], r"(\w+)\.java.*warning\[init-deadlock"),
        "clinit-lint, jar": ([*linter, *map(str, library.get_jars())], r"(\w+)\.java.*warning\[init-deadlock"),
        "Error Prone": (javac, r"(\w+)\.java.*\[ClassInitializationDeadlock"),
        "SpotBugs": (spotbugs, r" IC: .* (\w+)\.java"),
        "Semgrep": (semgrep, r"(?!)"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("library", nargs="?", default="jackson-databind")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as output_directory:
        tool_commands = build_tool_commands(
            arguments.binary, select_libraries([arguments.library])[0], output_directory
        )
        for name, (command, deadlock_pattern) in tool_commands.items():
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            classes = sorted(set(re.findall(deadlock_pattern, result.stdout + result.stderr)))
            measurement = select_median([measure_command(command) for _ in range(arguments.runs)])
            print(
                f"{name}: {measurement.wall_seconds:.3f} s, {measurement.peak_rss_mib:.0f} MiB, deadlocks in {classes}",
                flush=True,
            )


if __name__ == "__main__":
    main()
