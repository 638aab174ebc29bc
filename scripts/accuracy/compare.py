#!/usr/bin/env python3
"""Prints differences on the corpus: the findings of two builds, or one build's graphs from sources and from jars."""

import argparse

from corpus import FRONT_ENDS, Library, select_libraries
from graph_comparison import is_named_class


def format_findings(binary: str, library: Library) -> set[str]:
    return {
        f"{finding['rule']} {finding['severity']} {' '.join(finding['classes'][:2])} line {finding['line']}"
        for finding in library.get_findings(binary, "sources")
    }


def format_edges(binary: str, library: Library, front_end: str) -> set[str]:
    pairs = [(edge["from"], edge["to"]) for edge in library.get_edges(binary, front_end)]
    return {" -> ".join(pair) for pair in pairs if all(map(is_named_class, pair))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("libraries", nargs="*", help="names from corpus.toml, held-out, or all")
    parser.add_argument("--before", help="an older build; without it, jars are compared with sources")
    arguments = parser.parse_args()
    for library in select_libraries(arguments.libraries):
        if arguments.before:
            old, new = format_findings(arguments.before, library), format_findings(arguments.binary, library)
        else:
            old, new = (format_edges(arguments.binary, library, front_end) for front_end in FRONT_ENDS)
        print(f"{library.name}: {len(old & new)} unchanged, {len(old - new)} removed, {len(new - old)} added")
        for sign, lines in (("-", old - new), ("+", new - old)):
            for line in sorted(lines):
                print(f"  {sign} {line}")


if __name__ == "__main__":
    main()
