#!/usr/bin/env python3
"""Times a language server from an edit to its published diagnostics, and tracks its resident memory (Linux).

Each round opens a random file, edits it, reverts the edit, and closes it. No file on disk changes.
CPU time is summed over the server's threads, so it stays meaningful on a busy machine.
"""

import argparse
import json
import math
import os
import random
import re
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

# For each kind of edit: a pattern, and the text to insert after its match.
METHOD = r"^ +(?:public|protected|private|static) [\w<>\[\], .?]+ \w+\([^;{}]*\)[\w ,.\n]*"
EDITS = {
    "body": [(METHOD + r"\{(?=\n)", " int probe = Math.abs(1);")],
    "initializer": [
        (r"^ +static \{", " new java.util.Random().nextInt();"),
        (r"^ +(?:\w+ )?static final (?:int|long|String) \w+ = ", "1 + "),
        (r"^ +(?:\w+ )?static final [\w<>, ?]+ \w+ = (?=new )", "Boolean.TRUE ? null : "),
    ],
    "member": [
        (METHOD[: METHOD.index(r"\(")] + r"(?=\()", "Renamed"),
        (METHOD[: METHOD.index(r"\(")] + r"\((?=\w)", "int probe, "),
        (r"^ +(?:\w+ )?static final [\w<>, ?]+ \w+(?= =)", "_RENAMED"),
    ],
    "import": [(r"^package [\w.]+;", "\nimport java.util.List;")],
    "header": [
        (r"^(?:\w+ )*class [^{]*\bimplements ", "Cloneable, "),
        (r"^(?:\w+ )*(?:class|interface|enum) \w+", "Renamed"),
    ],
}


class Timing(NamedTuple):
    wall_ms: float
    cpu_ms: float


class Server:
    def __init__(self, executable: str, root: Path) -> None:
        self.process = subprocess.Popen([executable, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.diagnostics: dict[str, list[Any]] = {}
        self.version = 0
        self.send_message("initialize", {"capabilities": {}, "rootUri": root.as_uri()}, id=0)
        self.send_message("initialized", {})
        self.open_document(root / "barrier.txt", "")

    def send_message(self, method: str, params: Any, **extra_fields: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **extra_fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def open_document(self, path: Path, text: str) -> None:
        self.version += 1
        document = {"uri": path.as_uri(), "languageId": "java", "version": self.version, "text": text}
        self.send_message("textDocument/didOpen", {"textDocument": document})
        self.wait_for_diagnostics(path)

    def edit_document(self, path: Path, text: str) -> Timing:
        """The edited file is published last, so this covers the other files too."""
        self.version += 1
        document, start = {"uri": path.as_uri(), "version": self.version}, self.read_clocks()
        self.send_message("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        self.wait_for_diagnostics(path)
        return Timing(*(end_ms - start_ms for end_ms, start_ms in zip(self.read_clocks(), start, strict=True)))

    def read_clocks(self) -> Timing:
        cpu_clock_id = ~self.process.pid << 3 | 2  # The result of clock_getcpuclockid, which Python lacks.
        return Timing(time.perf_counter() * 1000, time.clock_gettime(cpu_clock_id) * 1000)

    def wait_for_diagnostics(self, path: Path) -> None:
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split()[1])
            message = json.loads(self.process.stdout.read(length + 2))
            params = message.get("params", {})
            if message.get("method") == "window/showMessage":
                raise SystemExit(params["message"])
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[params["uri"]] = params["diagnostics"]
                if params["uri"] == path.as_uri() and params.get("version") == self.version:
                    return

    def get_diagnostics(self) -> dict[str, list[Any]]:
        return {uri: diagnostics for uri, diagnostics in self.diagnostics.items() if diagnostics}

    def get_rss_mib(self) -> int:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") >> 20


def choose_edit(kind: str, files: list[Path], random_generator: random.Random) -> tuple[Path, str, str]:
    """Returns a random file that matches a pattern of `kind`, with its text before and after the edit."""
    for path in random_generator.sample(files, len(files)):
        text = path.read_text(errors="replace")
        pattern, inserted_text = random_generator.choice(EDITS[kind])
        if offsets := [match.end() for match in re.finditer(pattern, text, re.MULTILINE)]:
            offset = random_generator.choice(offsets)
            return path, text, text[:offset] + inserted_text + text[offset:]
    raise SystemExit(f"no file matches a pattern of the edit kind {kind}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable")
    parser.add_argument("root", type=lambda path: Path(path).resolve())
    parser.add_argument("--edits", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    files, random_generator = sorted(arguments.root.rglob("*.java")), random.Random(arguments.seed)
    start = time.perf_counter()
    server = Server(arguments.executable, arguments.root)
    diagnostic_count = sum(map(len, server.get_diagnostics().values()))
    print(f"{len(files)} files, {diagnostic_count} diagnostics after {time.perf_counter() - start:.2f} s")
    timings_by_kind: dict[str, list[Timing]] = defaultdict(list)
    rss_samples, load_averages = [server.get_rss_mib()], []
    for iteration in range(arguments.edits // 2):
        kind = list(EDITS)[iteration % len(EDITS)]
        path, before, after = choose_edit(kind, files, random_generator)
        server.open_document(path, before)
        initial_diagnostics = server.get_diagnostics()  # Notes are published only for open files.
        timings_by_kind[kind] += [server.edit_document(path, after), server.edit_document(path, before)]
        if server.get_diagnostics() != initial_diagnostics:
            raise SystemExit(f"reverting an edit ({kind}) of {path} did not restore the diagnostics")
        server.send_message("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})
        load_averages.append(os.getloadavg()[0])
        if (iteration + 1) % 125 == 0:
            rss_samples.append(server.get_rss_mib())
    timings_by_kind["all"] = [sample for samples in timings_by_kind.values() for sample in samples]
    print(f"{'':18}{'wall time, ms':>24}{'CPU time, ms':>24}")
    print("edit         count" + 2 * "  median     p95     max")
    for kind, samples in timings_by_kind.items():
        ranks = [math.ceil(len(samples) * quantile) - 1 for quantile in (0.5, 0.95, 1)]
        latencies = [sorted(clock_samples)[rank] for clock_samples in zip(*samples, strict=True) for rank in ranks]
        print(f"{kind:12}{len(samples):6}" + "".join(f"{latency:8.1f}" for latency in latencies))
    print("resident MiB, every 250 edits:", *rss_samples)
    print(f"mean load average {sum(load_averages) / len(load_averages):.1f} on {os.cpu_count()} cores")
    server.process.kill()


if __name__ == "__main__":
    main()
