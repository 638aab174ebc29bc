"""Reads the case directories of testdata/cases, and lints copies of them."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

Finding = dict[str, Any]


def list_cases(directories: list[Path]) -> list[Path]:
    """The directories with an `expect` file. Of several with one name and parent name, the first counts."""
    cases = [file.parent for directory in directories for file in sorted(directory.resolve().rglob("expect"))]
    return sorted({case.parts[-2:]: case for case in reversed(cases)}.values())


def read_arguments(case: Path) -> list[str]:
    lines = (case / "expect").read_text().splitlines()
    return [word for line in lines if line.startswith("args ") for word in shlex.split(line)[1:]]


def copy_project(source: Path, destination: Path) -> Path:
    """The copy is writable even if `source` is not."""
    shutil.copytree(source, destination, symlinks=True)
    subprocess.run(["chmod", "-R", "u+w", destination], check=True)
    return destination


def collect_findings(binary: Path, project: Path, arguments: list[str]) -> list[Finding]:
    command = [str(binary.resolve()), *arguments, "--format", "json"]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise SystemExit(f"{project}: exit status {result.returncode}: {result.stderr}")
    return list(json.loads(result.stdout)["findings"])
