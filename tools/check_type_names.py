#!/usr/bin/env python3
"""Checks that no two of the VM's files define a type of the same name.

The linker would keep one copy of their inline functions for both, and say nothing. This relies on clang-format,
which puts namespaces, and the types directly in them, at the start of a line.

Usage: check_type_names.py [ROOT]
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

FOLDERS = ["core", "codecache", "gc", "compiler", "runtime"]
OPENING = re.compile(r"namespace ([\w:]*) ?\{$")
DEFINITION = re.compile(r"(?:class|struct|union|enum class|enum) (\w+)(?: final)?(?: \{| :.*\{| :[^;]*$)")


def types_in(path: Path) -> Iterator[str]:
    """By their qualified names, and without those in unnamed namespaces."""
    namespaces: list[str] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (definition := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, definition[1]])


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    files: defaultdict[str, set[str]] = defaultdict(set)
    for path in (path for folder in FOLDERS for path in (root / folder).rglob("*") if path.suffix in (".h", ".cpp")):
        for name in types_in(path):
            files[name].add(path.relative_to(root).as_posix())
    clashes = [f"{name} is defined in {' and '.join(sorted(paths))}" for name, paths in files.items() if len(paths) > 1]
    print("\n".join(sorted(clashes)) or f"Each of {len(files)} types has a name of its own.")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
