"""Loads the constructs and hazards from their TOML files.

A construct in constructs/*.toml has `code`, a method body that returns a value, and optionally class `members`:

    $in      the input value: a variable, or a call of the preceding construct
    $other   a harmless value
    $T       the type of both
    $size    a positive int literal
    name#    a name that is unique in the program
    «a|b»    `a` in the form that passes the input on, and `b` in the form that drops it
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TEMPLATE_DIRECTORY = Path(__file__).resolve().parent
ALTERNATIVES = re.compile(r"«([^|»]*)\|([^»]*)»")


@dataclass(frozen=True)
class Construct:
    name: str
    code: str
    members: str = ""
    # The value types that `code` compiles with; None for all.
    types: list[str] | None = None
    throws: bool = False
    # The result depends on a system property, which `build-time-environment` rightly reports.
    reads_properties: bool = False

    @property
    def is_inlinable(self) -> bool:
        """Whether the only `return` of `code` is its last statement, which an assignment can then replace."""
        return self.code.count("return ") == 1 and self.code.splitlines()[-1].startswith("return ")

    @property
    def requires_lazy_input(self) -> bool:
        """Whether `members` use the input, which therefore cannot be a local variable."""
        return "$in" in self.members


@dataclass(frozen=True)
class Variant:
    type: str
    sources: list[str]
    others: list[str]
    # The result of `Defaults.get()`, if `others` has that call.
    default: str = ""


@dataclass(frozen=True)
class Hazard:
    name: str
    rule: str
    weight: float
    variants: list[Variant]
    sinks: dict[str, str]
    lazy: bool = False


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def load_constructs() -> list[Construct]:
    return [
        Construct(f"{path.stem}.{name}", **table)
        for path in sorted(TEMPLATE_DIRECTORY.glob("constructs/*.toml"))
        for name, table in read_toml(path).items()
    ]


def load_hazards() -> list[Hazard]:
    document = read_toml(TEMPLATE_DIRECTORY / "hazards.toml")
    defaults = {"sinks": document["retaining_sinks"]}
    return [
        Hazard(**defaults | table | {"variants": [Variant(**variant) for variant in table["variants"]]})
        for table in document["hazards"]
    ]


def select_form(template: str, drops_input: bool) -> str:
    return ALTERNATIVES.sub(lambda match: match[2 if drops_input else 1], template)
