"""Checks that no modules of one crate of the core import each other in a circle. Cargo does so for the crates."""

import graphlib
import re
import sys
from pathlib import Path

CORE = Path(__file__).resolve().parent.parent / "core"
COMMENT = re.compile(r"//.*")
# `crate::a`, or `crate::{a, b::{c, d}}`. In a module's own top file, `super` means the same.
PATH = r"\b(?:{roots})::(\w+|\{{[^;]*\}})"


def modules_named(file: Path, source: Path) -> set[str]:
    """The first segment of each path from the crate's root that the file holds."""
    text = COMMENT.sub("", file.read_text(encoding="utf-8")).split("#[cfg(test)]\nmod tests {")[0]
    depth = len(file.relative_to(source).parts) - (file.name == "mod.rs")
    roots = "crate|" + "::".join(["super"] * depth)
    named: set[str] = set()
    for path in re.findall(PATH.format(roots=roots), text):
        named.update(re.findall(r"(?:^|[{,])\s*(\w+)", re.sub(r"::\{[^}]*\}", "", path)))
    return named


def imports(source: Path) -> dict[str, set[str]]:
    """For each module directly under the crate's root, the others that it uses outside its tests."""
    found: dict[str, set[str]] = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if parts != ("lib",) and "tests" not in parts:
            found.setdefault(parts[0], set()).update(modules_named(file, source) - {parts[0]})
    return {module: used & found.keys() for module, used in found.items()}


def main() -> None:
    for source in sorted(CORE.glob("*/src")):
        try:
            graphlib.TopologicalSorter(imports(source)).prepare()
        except graphlib.CycleError as error:
            sys.exit(f"In core/{source.parent.name}, {' uses '.join(reversed(error.args[1]))}")


if __name__ == "__main__":
    main()
