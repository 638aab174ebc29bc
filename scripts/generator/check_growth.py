#!/usr/bin/env python3
"""Checks that unrelated code in the static initializers of a case removes none of its expected findings.

A case is a directory with an `expect` file, whose `+ RULE[:SEVERITY] [CLASS...]` lines are checked. The kinds are:

  statements  calls, loops and allocations before the static fields and blocks of each class
  siblings    string constants before them
  copies      copies of the first field or enum constant that a call with literal arguments initializes
  depth       nested calls, from the innermost of which the original code runs

With more than a few thousand siblings or copies, a class is too large for javac, but is still parsed and analyzed.
Exits with status 1 if a finding is lost or the binary fails; a lower severity is only listed. Needs JDK 25.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from growth import GROWTH_KINDS, Site, grow_files, locate_sites
from linter import SEVERITIES, Finding, LinterError, resolve_binary, run_linter


@dataclass(frozen=True)
class Expectation:
    rule: str
    classes: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([self.rule, *self.classes])

    def get_severity(self, findings: list[Finding]) -> str | None:
        matches = [item.severity for item in findings if item.rule == self.rule and {*self.classes} <= {*item.classes}]
        return max(matches, key=SEVERITIES.index, default=None)


@dataclass(frozen=True)
class Case:
    directory: Path
    expectations: list[Expectation]
    options: list[str]

    def copy_to(self, directory: Path) -> Path:
        shutil.rmtree(directory, ignore_errors=True)
        return shutil.copytree(self.directory, directory, ignore=shutil.ignore_patterns("expect"))


def read_case(expect_file: Path) -> Case:
    lines = [line.partition(" ") for line in expect_file.read_text().splitlines()]
    rows = [text.split() for keyword, _, text in lines if keyword == "+"]
    expectations = [Expectation(rule.partition(":")[0], tuple(classes)) for rule, *classes in rows]
    options = [option for keyword, _, text in lines if keyword == "args" for option in shlex.split(text)]
    return Case(expect_file.parent.resolve(), expectations, options)


class GrowthChecker:
    def __init__(self, arguments: argparse.Namespace, work_directory: Path) -> None:
        self.arguments, self.work_directory = arguments, work_directory
        self.counts: dict[tuple[str, int], Counter[str]] = {
            variant: Counter() for variant in product(arguments.kinds, arguments.sizes)
        }
        self.messages: dict[str, list[str]] = {"skipped": [], "lowered": [], "lost": []}

    def lint(self, case: Case, directory: Path) -> list[Finding]:
        return run_linter(self.arguments.binary, [".", *case.options], directory, self.arguments.timeout)

    def get_original_severities(self, case: Case, directory: Path) -> dict[Expectation, str]:
        try:
            findings = self.lint(case, case.copy_to(directory))
        except LinterError as error:
            self.messages["skipped"].append(f"{case.directory.name}: {error}")
            return {}
        severities = {}
        for expectation in case.expectations:
            if severity := expectation.get_severity(findings):
                severities[expectation] = severity
            else:
                self.messages["skipped"].append(f"{case.directory.name}: {expectation}: not found without growth")
        return severities

    def check_case(self, case: Case, sites: dict[Path, list[Site]]) -> None:
        case_directory = self.work_directory / f"{case.directory.parent.name}-{case.directory.name}"
        original_severities = self.get_original_severities(case, case_directory / "original")
        for (kind, size), counts in self.counts.items() if original_severities else ():
            directory = case.copy_to(case_directory / f"{kind}-{size}")
            copied_sites = {directory / path.relative_to(case.directory): items for path, items in sites.items()}
            if grow_files(copied_sites, GROWTH_KINDS[kind], size):
                results = self.compare_findings(case, directory, original_severities)
            else:
                results = [("inapplicable", "")] * len(original_severities)
            counts.update(status for status, _ in results)
            changes = [(status, message) for status, message in results if status in self.messages]
            for status, message in changes:
                self.messages[status].append(f"{case_directory.name}/{directory.name}: {message}")
            if not (changes and self.arguments.work_directory):
                shutil.rmtree(directory)

    def compare_findings(self, case: Case, directory: Path, original: dict[Expectation, str]) -> list[tuple[str, str]]:
        """A status and a message for each expectation in `original`."""
        try:
            findings = self.lint(case, directory)
        except LinterError as error:
            return [("lost", f"{expectation}: {error}") for expectation in original]
        results = []
        for expectation, original_severity in original.items():
            severity = expectation.get_severity(findings)
            if severity is None:
                results.append(("lost", str(expectation)))
            else:
                is_lower = SEVERITIES.index(severity) < SEVERITIES.index(original_severity)
                results.append(("lowered" if is_lower else "kept", f"{expectation}: {original_severity} to {severity}"))
        return results

    def print_report(self) -> None:
        for status, messages in self.messages.items():
            for message in messages:
                print(f"{status:8}{message}")
        for (kind, size), counts in self.counts.items():
            print(
                f"{kind:11}{size:7}: {counts['kept']} kept, {counts['lowered']} with lower severity,"
                f" {counts['lost']} lost, {counts['inapplicable']} in cases with nothing to grow"
            )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=resolve_binary)
    parser.add_argument("directories", nargs="+", type=Path, help="searched recursively for cases")
    parser.add_argument("--kinds", nargs="+", choices=GROWTH_KINDS, default=list(GROWTH_KINDS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 1000, 100_000], help="default: %(default)s")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one run (default: %(default)s)")
    parser.add_argument("--work-directory", type=Path, help="keeps the grown copies whose findings changed")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    cases = [read_case(path) for directory in arguments.directories for path in sorted(directory.rglob("expect"))]
    cases = [case for case in cases if case.expectations]
    paths = {case.directory: [path for path in case.directory.rglob("*.java") if path.is_file()] for case in cases}
    if not any(paths.values()):
        sys.exit("the directories have no case with a Java file and a + line in its expect file")
    sites = locate_sites([path for case_paths in paths.values() for path in case_paths])
    # A temporary directory is outside of any project whose settings the binary would read.
    with tempfile.TemporaryDirectory() as temporary_directory:
        checker = GrowthChecker(arguments, arguments.work_directory or Path(temporary_directory))
        for case in cases:
            checker.check_case(case, {path: sites[path] for path in paths[case.directory] if path in sites})
    checker.print_report()
    has_checked_findings = any(counts["kept"] or counts["lowered"] for counts in checker.counts.values())
    return 0 if has_checked_findings and not checker.messages["lost"] else 1


if __name__ == "__main__":
    sys.exit(main())
