"""Applies every fix to a copy of a project, and compares the copy with the original."""

import filecmp
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cases import Finding, collect_findings, copy_project


@dataclass
class FixedProject:
    original: Path
    fixed: Path
    findings: list[Finding]
    cleared: list[Finding]
    # Relative to either directory.
    changed_files: list[Path]
    errors: list[str]

    def has_source_changes(self) -> bool:
        return any(path.suffix == ".java" for path in self.changed_files)


def list_changed_files(original: Path, fixed: Path) -> list[Path]:
    paths = (path.relative_to(fixed) for path in fixed.rglob("*") if path.is_file())
    return [
        path
        for path in paths
        if not (original / path).exists() or not filecmp.cmp(original / path, fixed / path, False)
    ]


def fix_project(binary: Path, source: Path, scratch: Path, arguments: list[str]) -> FixedProject:
    """Checks that fixes clear a finding and add none, and that a second run changes nothing."""
    original, fixed, refixed = (scratch / state / source.name for state in ("original", "fixed", "refixed"))
    fix_arguments = [*arguments, "--fix", "--unsafe-fixes"]
    before = collect_findings(binary, copy_project(source, original), arguments)
    collect_findings(binary, copy_project(source, fixed), fix_arguments)
    project = FixedProject(original, fixed, before, [], list_changed_files(original, fixed), [])
    if not project.changed_files:
        return project
    after = collect_findings(binary, fixed, arguments)
    old_fingerprints, new_fingerprints = ({it["fingerprint"] for it in findings} for findings in (before, after))
    project.cleared = [finding for finding in before if finding["fingerprint"] not in new_fingerprints]
    project.errors += [f"new: {it['message']}" for it in after if it["fingerprint"] not in old_fingerprints]
    if not project.cleared:
        project.errors.append("files changed, but no finding was cleared")
    collect_findings(binary, copy_project(fixed, refixed), fix_arguments)
    project.errors += [f"a second run changes {path}" for path in list_changed_files(fixed, refixed)]
    return project


def get_class_directory(directory: Path) -> Path:
    return directory.with_name(f"{directory.name}.classes")


def compile_sources(directory: Path, classpath: str = "") -> Counter[str]:
    """Returns javac's errors, without their positions. Missing dependencies do not stop it from checking the rest."""
    command = ["javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-nowarn", "-XDrawDiagnostics"]
    command += ["--should-stop=ifError=FLOW", "-Xmaxerrs", "1000000", "-d", str(get_class_directory(directory))]
    sources = [path for path in directory.rglob("*.java") if path.name != "module-info.java"]
    command += ["-cp", classpath, *(str(path.relative_to(directory)) for path in sources)]
    output = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False).stderr
    return Counter(re.sub(r":\d+:\d+", "", line) for line in output.splitlines() if "compiler.err" in line)


def check_compilation(project: FixedProject, classpath: str = "") -> int:
    """Records the errors that the fixes add. Returns the number of errors in the original."""
    before, after = (compile_sources(directory, classpath) for directory in (project.original, project.fixed))
    project.errors += [f"javac: {error}" for error in after - before]
    return before.total()
