#!/usr/bin/env python3
"""Lints the release that had a known bug and the one that fixed it, and prints the findings for the bug's classes."""

import argparse

from corpus import FRONT_ENDS, MANIFEST, Library

JVM_RULES = ("init-deadlock", "init-lock-deadlock", "init-thread-deadlock", "uninitialized-read")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    binary = parser.parse_args().binary
    for bug in MANIFEST["history"]:
        for state in ("broken", "fixed"):
            artifact = f"{bug['artifact']}:{bug[state]}"
            dependencies = [f"{dependency}:{bug[state]}" for dependency in bug.get("dependencies", [])]
            library = Library(artifact.replace(":", "-"), [artifact], dependencies, client=bug.get("client"))
            for front_end in FRONT_ENDS:
                labels = sorted(
                    f"{finding['rule']}:{finding['severity']}"
                    for finding in library.get_findings(binary, front_end)
                    if finding["rule"] in JVM_RULES and set(bug["classes"]) & set(finding["classes"])
                )
                print(f"{artifact} ({state}, {front_end}): {' '.join(labels) or 'no findings'}")


if __name__ == "__main__":
    main()
