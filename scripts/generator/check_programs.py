#!/usr/bin/env python3
"""Generates Java programs, runs them on a JVM, and compares what they retain and initialize with the findings.

Exits with status 1 if a rate misses its threshold, or if the binary fails on a program. Needs JDK 25.
"""

import argparse
import re
import sys
from pathlib import Path

from composition import LENGTH_WEIGHTS, generate_programs
from jvm import get_verdicts
from linter import resolve_binary
from scoring import compute_rates, lint_programs, print_failures, print_ranking, print_rates
from templates import TEMPLATE_DIRECTORY, load_constructs, load_hazards

FRONT_ENDS = ["sources", "classes"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("binary", type=resolve_binary)
    parser.add_argument("--seed", type=int, default=1, help="seed of the generator")
    parser.add_argument("--count", type=int, default=2000, help="number of programs")
    parser.add_argument("--min-found", type=float, default=99, help="threshold, in percent of the hazards")
    parser.add_argument("--max-reported", type=float, default=2, help="threshold, in percent of the harmless programs")
    parser.add_argument("--constructs", default="", metavar="REGEX", help="use only these, such as streams or map_get")
    parser.add_argument("--hazards", default="", metavar="REGEX", help="use only these, such as random or cycle")
    parser.add_argument("--max-length", type=int, default=max(LENGTH_WEIGHTS), help="constructs in one program")
    parser.add_argument("--front-ends", nargs="+", choices=FRONT_ENDS, default=FRONT_ENDS, help="what the binary reads")
    parser.add_argument("--ranking", type=int, default=15, metavar="N", help="list the N features that fail most often")
    parser.add_argument("--failures", type=int, default=0, metavar="N", help="list the N smallest failing programs")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one run of the binary")
    parser.add_argument(
        "--work-directory",
        type=Path,
        default=TEMPLATE_DIRECTORY.parents[1] / "target" / "generator",
        help="keeps the sources, class files and verdicts for later runs",
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    constructs = [construct for construct in load_constructs() if re.search(arguments.constructs, construct.name)]
    hazards = [hazard for hazard in load_hazards() if re.search(arguments.hazards, hazard.name)]
    if not constructs or not hazards or arguments.count < 1:
        sys.exit("--constructs, --hazards or --count selects no program")
    programs = generate_programs(arguments.seed, arguments.count, constructs, hazards, arguments.max_length)
    verdicts = get_verdicts(programs, arguments.work_directory)
    for package, exception in sorted(verdicts.exceptions.items()):
        print(f"excluded {verdicts.directory / 'sources' / package}: {exception}")
    programs = [program for program in programs if program.package not in verdicts.exceptions]

    is_successful = bool(programs)
    for front_end in arguments.front_ends:
        directory = verdicts.directory / front_end
        outcomes = lint_programs(arguments.binary, directory, programs, verdicts.hazardous_packages, arguments.timeout)
        print_rates(front_end, outcomes)
        for rule in sorted({program.rule for program in programs}):
            print_rates(f"  {rule}", [outcome for outcome in outcomes if outcome.program.rule == rule])
        print_ranking(outcomes, arguments.ranking)
        source_directory = verdicts.directory / "sources"
        print_failures([outcome for outcome in outcomes if not outcome.error], source_directory, arguments.failures)
        errors = [outcome for outcome in outcomes if outcome.error]
        print_failures(errors, source_directory, len(errors))
        found_rate, reported_rate = compute_rates(outcomes)
        is_successful &= not errors and found_rate >= arguments.min_found and reported_rate <= arguments.max_reported
    return 0 if is_successful else 1


if __name__ == "__main__":
    sys.exit(main())
