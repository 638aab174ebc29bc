#!/usr/bin/env python3
"""Scores the graph and the deadlock warnings against a real JVM, from jars and from sources.

docs/accuracy.md defines the metrics.
"""

import argparse
import json
import re
from statistics import mean
from typing import Any

from corpus import CORPUS_DIRECTORY, FRONT_ENDS, Library, select_libraries
from graph_comparison import GraphComparison
from oracle import ClassPair, Observations, find_deadlocking_pairs, get_observations


def score_deadlocks(library: Library, findings: list[dict[str, Any]], observations: Observations) -> list[int]:
    """Counts the proved warnings, all warnings, the reported deadlocking cycles, and all deadlocking cycles."""
    groups = [item["classes"] for item in findings if item["rule"] == "init-deadlock" and item["severity"] != "note"]
    reported_pairs = [(group[0], group[1]) for group in groups]
    closures, public_classes = observations.closures, observations.public_classes
    cyclic_pairs = [(a, b) for a in public_classes for b in closures[a] & public_classes if a < b and a in closures[b]]
    deadlocking_pairs = find_deadlocking_pairs(library, {*reported_pairs, *cyclic_pairs})
    cycles: dict[str, list[ClassPair]] = {}
    for first, second in sorted(deadlocking_pairs.intersection(cyclic_pairs)):
        representative = min(first, *(name for name in closures[first] if first in closures.get(name, ())))
        cycles.setdefault(representative, []).append((first, second))
    missed = [
        pairs[0] for pairs in cycles.values() if not any({*pair} <= {*group} for pair in pairs for group in groups)
    ]
    unproved = [pair for pair in reported_pairs if pair not in deadlocking_pairs]
    if missed or unproved:
        print(f"  missed {missed}, unproved {unproved}")
    return [len(reported_pairs) - len(unproved), len(reported_pairs), len(cycles) - len(missed), len(cycles)]


def get_traces(binary: str, library: Library, front_end: str) -> dict[ClassPair, list[str]]:
    """The calls that cause each edge. Only the HTML format of the graph has them."""
    page = library.run_linter(binary, front_end, "graph", output_format="html")
    data = json.loads(re.findall(r'<script id="data" type="application/json">(.*?)</script>', page, re.DOTALL)[-1])
    names = [item["name"] for item in data["classes"]]
    labels = [f"{location.split(f'{CORPUS_DIRECTORY.name}/')[-1]}: {message}" for message, location in data["labels"]]

    def build_trace(step: int | None) -> list[str]:
        trace: list[str] = []
        while step is not None:
            step, label = data["steps"][step]
            trace.insert(0, labels[label])
        return trace

    class_edges = [edge for edge in data["edges"] if max(edge[:2]) < len(names)]
    return {(names[source], names[target]): build_trace(step) for source, target, _, step in class_edges}


def print_edges(label: str, weights: dict[ClassPair, float], count: int, traces: dict[ClassPair, list[str]]) -> None:
    for edge in sorted(weights, key=lambda edge: (-round(weights[edge], 9), edge))[:count]:
        print(f"  {label} {weights[edge]:.4f} {' -> '.join(edge)}", *traces.get(edge, []), sep="\n      ")


def print_class_differences(comparison: GraphComparison) -> None:
    for name, item in comparison.classes.items():
        if item.false_negatives or item.false_positives:
            print(f"  {name}: missed {sorted(item.false_negatives)[:5]}, false {sorted(item.false_positives)[:5]}")


def print_metrics(label: str, metrics: list[float]) -> None:
    print("{:26} recall {:.3f} precision {:.3f} proved {}/{} found {}/{}".format(label, *metrics), flush=True)


def score_library(arguments: argparse.Namespace, library: Library, front_end: str) -> list[float]:
    observations = get_observations(library)
    comparison = GraphComparison(library.get_edges(arguments.binary, front_end), observations)
    deadlock_counts = score_deadlocks(library, library.get_findings(arguments.binary, front_end), observations)
    metrics = [comparison.compute_recall(), comparison.compute_precision(), *deadlock_counts]
    print_metrics(f"{front_end} {library.name}", metrics)
    if arguments.verbose:
        print_class_differences(comparison)
    if arguments.edges:
        traces = get_traces(arguments.binary, library, front_end)
        print_edges("missed", comparison.weigh_missed_edges(), arguments.edges, {})
        print_edges("false", comparison.weigh_false_edges(), arguments.edges, traces)
    return metrics


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("libraries", nargs="*", help="names from corpus.toml, held-out, or all")
    parser.add_argument("--front-ends", nargs="+", choices=FRONT_ENDS, default=FRONT_ENDS)
    parser.add_argument("--verbose", action="store_true", help="list the differences of each class")
    parser.add_argument(
        "--edges",
        type=int,
        metavar="N",
        help="list the N missed and N false edges that cost the most recall and precision, with traces",
    )
    arguments = parser.parse_args()
    for front_end in arguments.front_ends:
        rows = [score_library(arguments, library, front_end) for library in select_libraries(arguments.libraries)]
        columns = list(zip(*rows, strict=True))
        print_metrics(f"{front_end} ALL", [*map(mean, columns[:2]), *map(sum, columns[2:])])


if __name__ == "__main__":
    main()
