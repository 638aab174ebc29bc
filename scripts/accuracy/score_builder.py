#!/usr/bin/env python3
"""Scores clinit-lint against the verdicts of GraalVM's builder on small applications with real dependencies.

A subject is a directory below `subjects` with a Main.java and a subject.json. That file has the Maven dependencies and,
for each set of options, the builder's verdict. A set of options with no verdict gets one, which takes about a minute.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from builder_install import VERSION, join_classpath, resolve_classpath, run_tool
from builder_oracle import Culprit, find_culprits
from cases import collect_findings

SUBJECTS = Path(__file__).resolve().with_name("subjects")
LABELS = {
    "refused": "refusals explained",
    "accepted": "accepted builds with no false failure",
    "flags": "accepted with the options of `flags`",
    "fix": "refused builds accepted after --fix",
}


class Subject:
    def __init__(self, directory: Path, scratch: Path) -> None:
        self.name = directory.name
        self.description_file = directory / "subject.json"
        self.description: dict[str, Any] = json.loads(self.description_file.read_text())
        self.jars = resolve_classpath(self.description["dependencies"])
        # A copy, so that no build file or settings of an enclosing project apply.
        self.sources = Path(shutil.copytree(directory, scratch / "sources"))
        self.classes = scratch / "classes"

    def run_builder(self, options: list[str]) -> list[Culprit]:
        if not self.classes.exists():
            javac = ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", join_classpath(self.jars)]
            run_tool(*javac, "-d", self.classes, *self.sources.rglob("*.java"))
        return find_culprits([self.classes, *self.jars], self.description["main"], options)

    def record_missing_verdicts(self) -> None:
        for policy in self.description["policies"].values():
            if "verdict" not in policy:
                culprits = self.run_builder(policy["options"])
                policy |= {"verdict": "refused" if culprits else "accepted", "culprits": culprits}
                self.description["graalvm"] = VERSION
                self.description_file.write_text(json.dumps(self.description, indent=2) + "\n")

    def run_linter(self, command: list[str], options: list[str]) -> Any:
        arguments = [str(self.sources), "--native-image", "yes", "--classpath", join_classpath(self.jars), *options]
        run = subprocess.run([*command, *arguments, "--format", "json"], capture_output=True, text=True, check=False)
        if run.returncode not in (0, 1):
            raise SystemExit(f"{self.name}: {command[0]} exited with status {run.returncode}: {run.stderr}")
        return json.loads(run.stdout)


def is_build_failure(finding: dict[str, Any]) -> bool:
    is_claimed = finding.get("consequence") == "build-failure" or "build fails" in finding["message"]
    return bool(finding["severity"] == "error" and is_claimed)


def names_culprit(finding: dict[str, Any], culprit: Culprit) -> bool:
    """The builder reports whichever refused object it scans first, so the class that retains it counts too."""
    holder = culprit.get("root_class") or culprit.get("reading_method", "").rpartition(".")[0]
    return bool({culprit.get("type"), holder} & set(finding["classes"]))


def score_verdict(binary: str, subject: Subject, policy: dict[str, Any]) -> str | None:
    """Returns how our verdict differs from the builder's, if it does."""
    failures = list(filter(is_build_failure, subject.run_linter([binary], policy["options"])["findings"]))
    if policy["verdict"] == "accepted":
        return f"false failure in {[failure['classes'] for failure in failures]}" if failures else None
    is_explained = any(names_culprit(failure, culprit) for failure in failures for culprit in policy["culprits"])
    return None if is_explained else f"none of {len(failures)} build failures names {policy['culprits']}"


def score_flags(binary: str, subject: Subject, policy: dict[str, Any]) -> str | None:
    """Returns what the builder refuses after the options of `flags` are added, if anything."""
    images = subject.run_linter([binary, "flags"], policy["options"])["images"]
    added = [addition["option"] for image in images for addition in image["add"]]
    culprits = subject.run_builder([*policy["options"], *added]) if added else policy["culprits"]
    return f"with {added} the builder refuses {culprits}" if culprits else None


def score_fix(binary: str, subject: Subject, policy: dict[str, Any]) -> str | None:
    """Returns what the builder refuses after `--fix` has edited an argument file with the options, if anything."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(subject.sources, Path(scratch, "project")))
        argument_file = project / "native.args"
        argument_file.write_text("".join(f"{option}\n" for option in policy["options"]))
        Path(project, "Dockerfile").write_text(
            f"FROM graalvm\nRUN native-image @native.args {subject.description['main']}\n"
        )
        arguments = ["--fix", "--classpath", join_classpath(subject.jars)]
        collect_findings(Path(binary), project, arguments)
        options = argument_file.read_text().split()
        fixed_subject = Subject(project, Path(scratch))
        culprits = fixed_subject.run_builder(options)
    return f"with {options} the builder refuses {culprits}" if culprits else None


def select_directories(names: list[str]) -> list[Path]:
    """Returns the subjects in `names`. `held-out` selects those marked so, and an empty list the others."""
    if names not in ([], ["held-out"]):
        return [SUBJECTS / name for name in names]
    files = sorted(SUBJECTS.glob("*/subject.json"))
    return [file.parent for file in files if json.loads(file.read_text()).get("held_out", False) == bool(names)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("subjects", nargs="*", help="names or directories of subjects, or `held-out`")
    parser.add_argument("--verify-flags", action="store_true", help="also run the builder with the options of `flags`")
    parser.add_argument("--verify-fix", metavar="POLICY", help="also run the builder after --fix, if it refuses POLICY")
    parser.add_argument("--record-only", action="store_true", help="record missing verdicts, and score nothing")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    correct: Counter[str] = Counter()
    for directory in select_directories(arguments.subjects):
        with tempfile.TemporaryDirectory() as scratch:
            subject = Subject(directory, Path(scratch))
            subject.record_missing_verdicts()
            for name, policy in {} if arguments.record_only else subject.description["policies"].items():
                differences = {policy["verdict"]: score_verdict(arguments.binary, subject, policy)}
                if arguments.verify_flags:
                    differences["flags"] = score_flags(arguments.binary, subject, policy)
                if name == arguments.verify_fix and policy["verdict"] == "refused":
                    differences["fix"] = score_fix(arguments.binary, subject, policy)
                for key, difference in differences.items():
                    total[key] += 1
                    correct[key] += difference is None
                    if difference:
                        print(f"{subject.name} {name}: {difference}", flush=True)
    print("; ".join(f"{correct[key]} of {total[key]} {label}" for key, label in LABELS.items() if total[key]))
    sys.exit(correct != total)


if __name__ == "__main__":
    main()
