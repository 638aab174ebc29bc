"""Runs clinit-lint and parses its findings."""

import argparse
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

SEVERITIES = ["note", "warning", "error"]


class LinterError(Exception):
    """The binary timed out, exited with a status above 1 or printed no report."""


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    classes: list[str]


def resolve_binary(name: str) -> Path:
    """The `type` of a command-line argument that names the binary."""
    if path := shutil.which(name):
        return Path(path).resolve()
    raise argparse.ArgumentTypeError(f"{name} is not an executable file")


def run_linter(binary: Path, arguments: list[str], directory: Path, timeout: float) -> list[Finding]:
    command = [str(binary), *arguments, "--format", "json"]
    try:
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        raise LinterError(f"timeout after {timeout:g} s") from None
    if result.returncode not in (0, 1) or not result.stdout:
        raise LinterError(f"exit status {result.returncode}: {' '.join(result.stderr.split())[:200]}")
    return [Finding(item["rule"], item["severity"], item["classes"]) for item in json.loads(result.stdout)["findings"]]
