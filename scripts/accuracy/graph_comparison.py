"""Compares the initialization graph with the JVM's closures, and attributes each difference to an edge."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from statistics import mean
from typing import Any

from oracle import ClassPair, Observations

Graph = dict[str, set[str]]


def find_reachable(graph: Graph, start: str, excluded: Container[str] = ()) -> set[str]:
    """Includes `start`. No path enters an `excluded` class."""
    visited, stack = {start}, [start]
    while stack:
        successors = {name for name in graph.get(stack.pop(), ()) if name not in visited and name not in excluded}
        visited |= successors
        stack.extend(successors)
    return visited


def is_named_class(name: str) -> bool:
    """False for anonymous, local and synthetic classes, whose names from source need not match javac's."""
    return not any(part[:1].isdigit() for part in name.split("$"))


@dataclass(frozen=True)
class ClassComparison:
    """The other classes that one class initializes: on the JVM, in the graph, and in the graph without error paths."""

    expected: set[str]
    predicted: set[str]
    predicted_on_normal_paths: set[str]

    @property
    def false_negatives(self) -> set[str]:
        return self.expected - self.predicted

    @property
    def false_positives(self) -> set[str]:
        return self.predicted_on_normal_paths - self.expected


class GraphComparison:
    def __init__(self, edges: list[dict[str, Any]], observations: Observations) -> None:
        self.closures = observations.closures
        graph: Graph = defaultdict(set)
        self.normal_graph: Graph = defaultdict(set)
        for edge in edges:
            graph[edge["from"]].add(edge["to"])
            if not edge.get("error_path"):
                self.normal_graph[edge["from"]].add(edge["to"])
        named_classes = set(filter(is_named_class, observations.supertypes))
        self.classes: dict[str, ClassComparison] = {}
        for name in sorted(named_classes & self.closures.keys()):
            closures = self.closures[name], find_reachable(graph, name), find_reachable(self.normal_graph, name)
            ignored = {name, *observations.supertypes[name]}
            self.classes[name] = ClassComparison(*((closure & named_classes) - ignored for closure in closures))
        self.recall_sample = {name: item for name, item in self.classes.items() if item.expected}
        self.precision_sample = {name: item for name, item in self.classes.items() if item.predicted_on_normal_paths}

    def compute_recall(self) -> float:
        items = self.recall_sample.values()
        return mean([1 - len(item.false_negatives) / len(item.expected) for item in items] or [0])

    def compute_precision(self) -> float:
        items = self.precision_sample.values()
        return mean([1 - len(item.false_positives) / len(item.predicted_on_normal_paths) for item in items] or [0])

    def weigh_missed_edges(self) -> dict[ClassPair, float]:
        """The recall that each missed edge costs. The JVM records only closures, so the edges are inferred."""
        weights: dict[ClassPair, float] = defaultdict(float)

        def get_closure_size(name: str) -> tuple[int, str]:
            return len(self.closures.get(name, ())), name

        for name, item in self.recall_sample.items():
            missed = item.false_negatives
            for missed_class in missed:
                # The target is the outermost missed class that initializes `missed_class`.
                targets = [other for other in missed if missed_class in self.closures.get(other, ())]
                target = max([missed_class, *targets], key=get_closure_size)
                # The source is the innermost reached class that misses the target too.
                reached = item.expected & item.predicted & self.classes.keys()
                sources = [other for other in reached if target in self.classes[other].false_negatives]
                source = min([name, *sources], key=get_closure_size)
                weights[source, target] += 1 / len(item.expected) / len(self.recall_sample)
        return weights

    def weigh_false_edges(self) -> dict[ClassPair, float]:
        """The precision that each false edge costs. The edges that lead to one false positive share its weight."""
        weights: dict[ClassPair, float] = defaultdict(float)
        for name, item in self.precision_sample.items():
            false_positives = item.false_positives
            confirmed = find_reachable(self.normal_graph, name, false_positives)
            causes: dict[str, list[ClassPair]] = defaultdict(list)
            for source in confirmed:
                for target in self.normal_graph.get(source, set()) & false_positives:
                    for false_positive in find_reachable(self.normal_graph, target, confirmed) & false_positives:
                        causes[false_positive].append((source, target))
            for edges in causes.values():
                for edge in edges:
                    weights[edge] += 1 / len(edges) / len(item.predicted_on_normal_paths) / len(self.precision_sample)
        return weights
