"""Records what a JVM does when it initializes a library's classes, cached in the corpus. Needs JDK 25 and Linux."""

import glob
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from corpus import CORPUS_DIRECTORY, SCRIPT_DIRECTORY, Library

ClassPair = tuple[str, str]
JAVA = Path(os.environ.get("ORACLE_JAVA") or glob.glob("/usr/lib/jvm/*25*/bin/java")[0])
# The JVM executes the libraries' initializers, so it gets an empty network namespace.
NETWORK_ISOLATION = ["unshare", "--map-root-user", "--net"]


@dataclass(frozen=True)
class Observations:
    # For each class that initializes without an exception, the other classes that this initializes.
    closures: dict[str, set[str]]
    # Has every class of the library.
    supertypes: dict[str, set[str]]
    # The keys of `closures` that code in another package can trigger.
    public_classes: set[str]


def run_oracle(library: Library, subcommand: str, standard_input: str = "") -> str:
    options = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:-PrintWarnings"
    options += " --sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED"
    options += " -XX:TieredStopAtLevel=1 -Djava.awt.headless=true"
    jars = os.pathsep.join(map(str, library.get_jars()))
    command = [*NETWORK_ISOLATION, str(JAVA), *options.split(), str(SCRIPT_DIRECTORY / "InitOracle.java")]
    command += [subcommand, jars, library.get_classpath()]
    return subprocess.check_output(command, input=standard_input, text=True, cwd=CORPUS_DIRECTORY)


def get_observations(library: Library) -> Observations:
    cache_file = CORPUS_DIRECTORY / f"{library.name}.closures"
    if not cache_file.exists():
        cache_file.write_text(run_oracle(library, "closures"))
    observations = Observations({}, {}, set())
    for line in cache_file.read_text().splitlines():
        name, visibility, status, closure, supertypes = line.split("\t")
        observations.supertypes[name] = set(supertypes.split())
        if status == "ok":
            observations.closures[name] = set(closure.split())
            if visibility == "public":
                observations.public_classes.add(name)
    return observations


def find_deadlocking_pairs(library: Library, pairs: set[ClassPair]) -> set[ClassPair]:
    """The `pairs` that deadlock the JVM when two threads each initialize one class."""
    cache_file = CORPUS_DIRECTORY / f"{library.name}.races"
    text = cache_file.read_text() if cache_file.exists() else ""
    if uncached_pairs := pairs - {(row[0], row[1]) for row in map(str.split, text.splitlines())}:
        text += run_oracle(library, "race", "".join(f"{first} {second}\n" for first, second in sorted(uncached_pairs)))
        cache_file.write_text(text)
    rows = map(str.split, text.splitlines())
    return pairs & {(first, second) for first, second, verdict in rows if verdict == "deadlock"}
