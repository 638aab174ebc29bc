"""The pinned libraries, downloaded on first use into CLINIT_CORPUS or target/corpus."""

import json
import os
import subprocess
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
CORPUS_DIRECTORY = Path(os.environ.get("CLINIT_CORPUS", SCRIPT_DIRECTORY.parents[1] / "target" / "corpus")).resolve()
MANIFEST = tomllib.loads((SCRIPT_DIRECTORY / "corpus.toml").read_text())
FRONT_ENDS = ["jars", "sources"]
POM_TEMPLATE = """<project><modelVersion>4.0.0</modelVersion>
<groupId>corpus</groupId><artifactId>corpus</artifactId><version>1</version>
<dependencies><dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
</dependency></dependencies></project>"""


@dataclass
class Library:
    name: str
    artifacts: list[str]
    dependencies: list[str] = field(default_factory=list)
    held_out: bool = False
    # A directory of sources, relative to this script, that is analyzed with the library.
    client: str | None = None

    def get_jars(self) -> list[Path]:
        return download_artifacts(self.artifacts)

    def get_classpath(self) -> str:
        return os.pathsep.join(map(str, download_artifacts(self.dependencies)))

    def get_source_directory(self) -> Path:
        directory = CORPUS_DIRECTORY / "sources" / self.name
        if not directory.exists():
            for jar in download_artifacts(self.artifacts, "sources"):
                zipfile.ZipFile(jar).extractall(directory)
        return directory

    def run_linter(self, binary: str, front_end: str, *subcommand: str, output_format: str = "json") -> str:
        """Returns the standard output of `binary` for this library."""
        inputs = [self.get_source_directory()] if front_end == "sources" else self.get_jars()
        inputs += [SCRIPT_DIRECTORY / self.client] if self.client else []
        classpath = ["--classpath", self.get_classpath()] if self.dependencies else []
        command = [binary, *subcommand, *map(str, inputs), *classpath, "--format", output_format]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode not in (0, 1):
            raise SystemExit(f"{' '.join(command)}: exit status {result.returncode}: {result.stderr}")
        return result.stdout

    def get_findings(self, binary: str, front_end: str) -> list[dict[str, Any]]:
        return list(json.loads(self.run_linter(binary, front_end))["findings"])

    def get_edges(self, binary: str, front_end: str) -> list[dict[str, Any]]:
        return list(json.loads(self.run_linter(binary, front_end, "graph"))["edges"])


def select_libraries(names: list[str]) -> list[Library]:
    """`names` has libraries, `held-out` or `all`. If it is empty, selects the libraries that are not held out."""
    candidates = [Library(name, **table) for name, table in MANIFEST["libraries"].items()]
    if unknown_names := set(names) - {"all", "held-out", *MANIFEST["libraries"]}:
        raise SystemExit(f"not in corpus.toml: {', '.join(sorted(unknown_names))}")
    if not names:
        return [library for library in candidates if not library.held_out]
    return [
        library
        for library in candidates
        if library.name in names or "all" in names or (library.held_out and "held-out" in names)
    ]


def download_artifacts(artifacts: list[str], classifier: str = "") -> list[Path]:
    """Runs Maven, so that its settings for mirrors and proxies apply."""
    suffix = f"-{classifier}" if classifier else ""
    jars = []
    for artifact in artifacts:
        jar = CORPUS_DIRECTORY / "jars" / ("-".join(artifact.split(":")[1:]) + f"{suffix}.jar")
        if not jar.exists():
            coordinates = f"{artifact}:jar" + (f":{classifier}" if classifier else "")
            command = ["mvn", "-q", "dependency:copy", f"-Dartifact={coordinates}", f"-DoutputDirectory={jar.parent}"]
            subprocess.run(command, cwd=tempfile.gettempdir(), check=True)
        jars.append(jar)
    return jars


def download_with_dependencies(artifact: str) -> list[Path]:
    directory = CORPUS_DIRECTORY / "resolved" / artifact.replace(":", "-")
    if not (directory / "jars").exists():
        directory.mkdir(parents=True, exist_ok=True)
        (directory / "pom.xml").write_text(POM_TEMPLATE.format(*artifact.split(":")))
        command = ["mvn", "-q", "dependency:copy-dependencies", "-DoutputDirectory=jars"]
        subprocess.run(command, cwd=directory, check=True)
    return sorted((directory / "jars").glob("*.jar"))
