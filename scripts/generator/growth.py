"""Adds unrelated code to the static initializers of Java files. No line of a file changes its number."""

import subprocess
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import unrelated_work
from jvm import JVM_OPTIONS
from templates import TEMPLATE_DIRECTORY


@dataclass(frozen=True)
class Site:
    """A line of the output of InitializerLocator.java."""

    kind: str
    start: int
    end: int
    detail: str


@dataclass(frozen=True)
class Growth:
    """A kind of growth. Both functions take the name of the helper class and the size."""

    # The text to insert before and after a site, if any.
    format_insertions: Callable[[Site, str, int], tuple[str, str] | None]
    format_helper_members: Callable[[str, int], str]


def format_statement_insertions(site: Site, helper: str, size: int) -> tuple[str, str] | None:
    if site.kind == "fields":
        return f"static final int GROWTH_{site.start} = {helper}.run(); ", ""
    if site.kind != "members":
        return None
    if size > unrelated_work.STATEMENTS_PER_METHOD:
        return f"static {{ {helper}.run(); }} ", ""
    return f"static {{ {' '.join(unrelated_work.format_statements(helper, range(size)))} }} ", ""


def format_sibling_insertions(site: Site, helper: str, size: int) -> tuple[str, str] | None:
    if site.kind not in ("members", "fields"):
        return None
    # A field that is not private would make its class an entry point.
    modifiers = "private static final " if site.kind == "members" else "static final "
    fields = (f'{modifiers}String GROWTH_{site.start}_{i} = {helper}.createName("name", {i}); ' for i in range(size))
    return "".join(fields), ""


def format_copy_insertions(site: Site, _helper: str, size: int) -> tuple[str, str] | None:
    if site.kind != "prototype":
        return None
    return "".join(site.detail.replace("$NAME", f"GROWTH_{site.start}_{i}", 1) + " " for i in range(size)), ""


def format_depth_insertions(site: Site, helper: str, _size: int) -> tuple[str, str] | None:
    if site.kind == "statements":
        return f"{helper}.call(() -> {{ ", " return null; });"
    if site.kind == "expression":
        variable = f"growth{site.start}"
        return f"{helper}.call(() -> {{ {site.detail} {variable} = ", f"; return {variable}; }})"
    return None


GROWTH_KINDS = {
    "statements": Growth(format_statement_insertions, unrelated_work.format_run_method),
    "siblings": Growth(format_sibling_insertions, lambda _helper, _size: ""),
    "copies": Growth(format_copy_insertions, lambda _helper, _size: ""),
    "depth": Growth(format_depth_insertions, lambda _helper, size: unrelated_work.format_call_chain(size)),
}


def locate_sites(paths: list[Path]) -> dict[Path, list[Site]]:
    """`paths` must be absolute."""
    command = ["java", *JVM_OPTIONS, str(TEMPLATE_DIRECTORY / "InitializerLocator.java")]
    output = subprocess.check_output(command, input="".join(f"{path}\n" for path in paths), text=True)
    sites = defaultdict(list)
    for line in output.splitlines():
        path, kind, start, end, detail = line.split("\t")
        sites[Path(path)].append(Site(kind, int(start), int(end), detail))
    return sites


def grow_files(sites_by_path: dict[Path, list[Site]], growth: Growth, size: int) -> bool:
    """Rewrites the files, adds a helper class to each of their packages, and returns whether any file changed."""
    helpers: dict[tuple[Path, str], str] = {}
    for path, sites in sites_by_path.items():
        package = "".join(f"package {site.detail};\n" for site in sites if site.kind == "package")
        helper = helpers.get((path.parent, package), f"GrowthHelper{len(helpers)}")
        insertions = []
        for site in sites:
            if texts := growth.format_insertions(site, helper, size):
                # At one offset, the end of a site precedes the start of the next.
                insertions += [(site.start, 1, texts[0]), (site.end, 0, texts[1])]
        if insertions:
            helpers[path.parent, package] = helper
            content = bytearray(path.read_bytes())
            for offset, _, text in sorted(insertions, reverse=True):
                content[offset:offset] = text.encode()
            path.write_bytes(content)
    for (directory, package), helper in helpers.items():
        declaration = unrelated_work.format_helper_class(helper, growth.format_helper_members(helper, size))
        (directory / f"{helper}.java").write_text(f"{package}{declaration}\n")
    return bool(helpers)
