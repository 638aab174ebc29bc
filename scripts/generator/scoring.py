"""Compares the findings of one front end with the JVM's verdicts, and prints the comparison."""

from collections import Counter
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from composition import Program
from linter import SEVERITIES, Finding, LinterError, run_linter

BATCH_SIZE = 250
LINTER_OPTIONS = ["--native-image", "yes", "--initialize-at-build-time"]


@dataclass(frozen=True)
class Outcome:
    program: Program
    is_hazardous: bool
    # The highest severity among the findings for the program's hazard.
    severity: str | None
    error: LinterError | None = None

    @property
    def is_failure(self) -> bool:
        """A note is no report: it does not fail a run, so it neither finds a hazard nor is a false positive."""
        return self.error is not None or self.is_hazardous != (self.severity in ("warning", "error"))

    def describe_failure(self) -> str:
        if self.error:
            return str(self.error)
        if self.is_hazardous:
            return "only a note" if self.severity else "missed"
        return f"false {self.severity}"


def get_severity(program: Program, findings: list[Finding]) -> str | None:
    prefix = f"{program.package}."
    # The stages of a program can form cycles of their own.
    required_classes = {f"{prefix}Main", f"{prefix}Target"} if program.rule == "init-deadlock" else set()
    severities = [
        finding.severity
        for finding in findings
        if finding.rule == program.rule
        and any(name.startswith(prefix) for name in finding.classes)
        and required_classes <= set(finding.classes)
    ]
    return max(severities, key=SEVERITIES.index, default=None)


def lint_programs(
    binary: Path, directory: Path, programs: list[Program], hazardous_packages: set[str], timeout: float
) -> list[Outcome]:
    """Bisects a batch on which the binary fails, so that the error counts only against the programs that cause it."""
    outcomes = []
    batches = list(batched(programs, BATCH_SIZE))
    while batches:
        batch = batches.pop()
        findings, error = [], None
        try:
            findings = run_linter(
                binary, [*(program.package for program in batch), *LINTER_OPTIONS], directory, timeout
            )
        except LinterError as linter_error:
            if len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                continue
            error = linter_error
        outcomes += [
            Outcome(program, program.package in hazardous_packages, get_severity(program, findings), error)
            for program in batch
        ]
    return outcomes


def compute_rates(outcomes: list[Outcome]) -> tuple[float, float]:
    """The percentages of hazards found and of harmless programs reported."""
    found = [not outcome.is_failure for outcome in outcomes if outcome.is_hazardous]
    reported = [outcome.is_failure for outcome in outcomes if not outcome.is_hazardous]
    return 100 * sum(found) / len(found) if found else 100, 100 * sum(reported) / len(reported) if reported else 0


def print_rates(label: str, outcomes: list[Outcome]) -> None:
    found_rate, reported_rate = compute_rates(outcomes)
    hazard_count = sum(outcome.is_hazardous for outcome in outcomes)
    print(
        f"{label:24} found {found_rate:5.1f}% of {hazard_count:4} hazards,"
        f" reported {reported_rate:5.1f}% of {len(outcomes) - hazard_count:4} harmless programs"
    )


def print_ranking(outcomes: list[Outcome], row_count: int) -> None:
    totals = Counter(feature for outcome in outcomes for feature in outcome.program.features)
    failures = Counter(feature for outcome in outcomes if outcome.is_failure for feature in outcome.program.features)
    # The added constant keeps a feature with one occurrence and one failure from ranking first.
    ranking = sorted(failures, key=lambda feature: (-failures[feature] / (totals[feature] + 2), feature))
    for feature in ranking[:row_count]:
        print(f"  {failures[feature] / totals[feature]:4.0%} {failures[feature]:4} of {totals[feature]:<4} {feature}")


def print_failures(outcomes: list[Outcome], directory: Path, row_count: int) -> None:
    failures = sorted((outcome for outcome in outcomes if outcome.is_failure), key=lambda item: item.program.size)
    for outcome in failures[:row_count]:
        program = outcome.program
        print(f"  {directory / program.package}: {outcome.describe_failure()}: {' '.join(program.features)}")
