#!/usr/bin/env python3
"""Runs the analysis phase of GraalVM's native-image builder, and prints its verdict as JSON.

Other arguments are native-image options. What the class path ships below META-INF/native-image applies too. Needs Linux,
JDK 25, gcc and Maven. Class initializers really run, in a scratch directory and with no network. Verdicts are cached by
the content of the class path. The exit status is 1 if the builder refuses the image.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import TypedDict

from builder_install import CACHE, install_builder, join_classpath
from builder_options import collect_options, translate_option
from oracle import NETWORK_ISOLATION

# The first pattern that matches gives the kind, and its group the refused type.
ERROR_KINDS = {
    "run_time_object": r"An object of type '([^']+)' was found in the image heap",
    "started_thread": r"Detected a started Thread",
    "random": r"Detected an instance of Random/SplittableRandom",
    "disallowed_object": r"Detected (?:an? )?(?:active |started |direct/mapped )?([\w.$]+).{0,80}? in the image heap",
    "initializer_failed": r"Class initialization of (\S+) failed",
    "policy_conflict": r"Incompatible change of initialization policy for (\S+?):|The class (\S+) has already been init",
    "unresolved_element": r"Discovered unresolved \w+ during parsing: ([\w.$]+)",
    "unsupported_feature": r"UnsupportedFeatureException|Unsupported (?:method|type|field|constructor) ([\w.$]+)",
}


class Culprit(TypedDict, total=False):
    """One error of the builder."""

    kind: str
    type: str
    root_class: str
    reading_method: str
    heap_path: list[str]


def parse_culprit(text: str) -> Culprit | None:
    matches = ((kind, match) for kind, pattern in ERROR_KINDS.items() if (match := re.search(pattern, text)))
    kind, match = next(matches, ("", None))
    if not match:
        return None
    culprit = Culprit(kind=kind)
    trace = text.partition("Object was reached by")[2].partition("Caused by")[0]
    if refused_type := next(filter(None, match.groups()), None):
        culprit["type"] = re.sub(r"/0x\w+", "", refused_type)
    if root := re.search(r"(?:reading static field|root field) ([\w.$]+)\.[\w$]+", trace):
        culprit["root_class"] = root[1]
    # The builder folds a static final field, and then names only a method that reads it.
    if reader := re.search(r"embedded in\s+(?:<unknown>\s+at )?([\w.$]+\.[\w$<>]+)\(", trace):
        culprit["reading_method"] = reader[1]
    if fields := re.findall(r"(?:reading (?:static )?field|root field) ([\w.$]+)", trace):
        culprit["heap_path"] = fields[::-1]
    return culprit


def parse_culprits(log: Path) -> list[Culprit]:
    """Returns the errors in the builder's output, which are none if it accepted the image."""
    output = log.read_text(errors="replace")
    blocks = re.findall(r"(?ms)^(?:Fatal error|Error): (.*?)(?=^(?:Fatal error|Error): |^-{80}|\Z)", output)
    culprits = [parse_culprit(block) for block in blocks if not block.startswith("Unsupported features in ")]
    distinct = list({json.dumps(culprit): culprit for culprit in culprits if culprit}.values())
    if not distinct and (blocks or "found reachable" not in output):
        raise SystemExit(f"the builder gave no verdict; its output is in {log.rename(log.with_suffix('.failed'))}")
    return distinct


def hash_inputs(classpath: list[Path], main_class: str, options: list[str]) -> str:
    digest = hashlib.sha256(json.dumps([main_class, options]).encode())
    for entry in classpath:
        for file in sorted(filter(Path.is_file, entry.rglob("*"))) if entry.is_dir() else [entry]:
            digest.update(str(file.relative_to(entry)).encode() + file.read_bytes())
    return digest.hexdigest()[:24]


def run_builder(classpath: list[Path], main_class: str, options: list[str]) -> Path:
    """Returns the file with the builder's output. `-H:+PrintClassInitialization` adds its rules as a sibling CSV file."""
    log = CACHE / "logs" / f"{hash_inputs(classpath, main_class, options)}.log"
    if log.exists():
        return log
    translated = [translate_option(*option) for option in collect_options(classpath, options)]
    command = [*NETWORK_ISOLATION, "java", *(argument for jvm, _ in translated for argument in jvm)]
    command += [*install_builder(), "-imagecp", join_classpath(classpath)]
    command += [argument for _, hosted in translated for argument in hosted]
    own = ["+UnlockExperimentalVMOptions", "+ReturnAfterAnalysis", "Name=image", "FallbackThreshold=0", "Path=."]
    own += [f"Class={main_class}", f"CLibraryPath={CACHE}", f"ImageBuildID={uuid.UUID(int=1)}"]
    command += [f"-H:{option}" for option in own]
    with tempfile.TemporaryDirectory() as scratch:
        run = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        log.parent.mkdir(exist_ok=True)
        for report in Path(scratch).glob("reports/class_initialization_configuration*.csv"):
            report.copy(log.with_suffix(".csv"))
    log.write_bytes(run.stdout)
    return log


def find_culprits(classpath: list[Path], main_class: str, options: list[str]) -> list[Culprit]:
    return parse_culprits(run_builder(classpath, main_class, options))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--classpath", required=True, help="jars and directories, as java takes them")
    parser.add_argument("--main", required=True, help="the main class")
    arguments, options = parser.parse_known_args()
    classpath = [Path(entry).resolve(strict=True) for entry in arguments.classpath.split(os.pathsep) if entry]
    log = run_builder(classpath, arguments.main, options)
    culprits = parse_culprits(log)
    print(
        json.dumps({"verdict": "refused" if culprits else "accepted", "culprits": culprits, "log": str(log)}, indent=2)
    )
    sys.exit(bool(culprits))


if __name__ == "__main__":
    main()
