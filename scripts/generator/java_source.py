"""Formats Java classes, methods and compilation units."""

import re
import textwrap

from templates import TEMPLATE_DIRECTORY, read_toml

PACKAGE_BY_CLASS = {
    class_name: package
    for package, class_names in read_toml(TEMPLATE_DIRECTORY / "imports.toml").items()
    for class_name in class_names.split()
}


def format_block(header: str, *parts: str) -> str:
    lines = [line for part in parts for line in part.splitlines() if line.strip()]
    return "\n".join([f"{header} {{".lstrip(), *(textwrap.indent(line, "    ") for line in lines), "}"])


def format_compilation_unit(package: str, declaration: str, uses_wildcard_imports: bool) -> str:
    class_names = PACKAGE_BY_CLASS.keys() & re.findall(r"(?<![.\w])[A-Z]\w+", declaration)
    imports = {f"import {PACKAGE_BY_CLASS[name]}.{'*' if uses_wildcard_imports else name};\n" for name in class_names}
    return "\n".join(filter(None, [f"package {package};\n", "".join(sorted(imports)), declaration + "\n"]))
