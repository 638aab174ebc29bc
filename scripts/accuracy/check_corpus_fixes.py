#!/usr/bin/env python3
"""Fixes copies of the corpus's sources, counts the cleared errors and warnings, and compiles each changed library."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from corpus import MANIFEST, download_artifacts, select_libraries
from fixing import check_compilation, fix_project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("libraries", nargs="*", default=["all"])
    arguments = parser.parse_args()
    reported: Counter[str] = Counter()
    cleared: Counter[str] = Counter()
    error_count = 0
    for library in select_libraries(arguments.libraries):
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--classpath", library.get_classpath()] if library.dependencies else []
            project = fix_project(arguments.binary, library.get_source_directory(), Path(scratch), options)
            reported_rules, cleared_rules = (
                Counter(finding["rule"] for finding in findings if finding["severity"] != "note")
                for findings in (project.findings, project.cleared)
            )
            line = f"{library.name:18} {cleared_rules.total():3} of {reported_rules.total():3} cleared"
            if project.has_source_changes():
                # A source jar lacks the generated and shaded classes of the library's own jar.
                jars = download_artifacts([*library.artifacts, *library.dependencies])
                jars += download_artifacts(MANIFEST["compile_dependencies"].get(library.name, []))
                original_error_count = check_compilation(project, os.pathsep.join(map(str, jars)))
                line += f"; compiled, with {original_error_count} errors before the fixes"
        print(line, *project.errors, sep="\n  ", flush=True)
        reported += reported_rules
        cleared += cleared_rules
        error_count += len(project.errors)
    for rule, count in reported.most_common():
        print(f"{rule:24} {cleared[rule]:3} of {count:3}")
    print(f"{cleared.total()} of {reported.total()} errors and warnings cleared; {error_count} failed checks")
    sys.exit(error_count > 0 or 2 * cleared.total() < reported.total())


if __name__ == "__main__":
    main()
