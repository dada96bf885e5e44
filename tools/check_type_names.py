#!/usr/bin/env python3
"""Checks that each name in the VM stands for one thing, whatever its namespace or folder.

The names are those of types, aliases, macros and header files. A type within a class goes by that class's name too,
so several classes may each have a `Kind`, but none may reuse the name of a type that stands alone.

There are two exceptions. The public headers are not checked, since their `Class` and `Vm` are the host's views of the
VM's own. And a macro that a table (a .def file) undefines is that table's parameter, which each user defines anew.

This relies on clang-format, which indents a type unless it is directly in a namespace.

Usage: check_type_names.py [ROOT]
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from floors import CPP_SUFFIXES

FOLDERS = ["core", "codecache", "gc", "compiler", "runtime"]
TYPE = re.compile(r"^( *)(?:typedef )?(?:class|struct|union|enum class|enum) (?:alignas\(\w+\) |\[\[.*?\]\] )*"
                  r"(\w+)(?: final)?\s+(?::[^;{]*)?\{", re.MULTILINE)
# One that only shortens a qualified name, as `using Kind = ValueType::Kind;` does, names nothing new.
ALIAS = re.compile(r"^using (\w+) =(?! [\w:]+::\1;)", re.MULTILINE)
# The name follows a body in braces, or is in `(*Name)`, or else comes last but for bounds or parameters.
TYPEDEF = re.compile(r"^typedef (?:[^;{]*\{(?:.*|[\s\S]*?^)\} |[^;(]*\(\*|[^;(]*?)(\w+)[;)(\[]", re.MULTILINE)
MACRO = re.compile(r"^# *define (\w+)", re.MULTILINE)
PARAMETER = re.compile(r"#undef (\w+)")


class Definition(NamedTuple):
    name: str
    is_nested: bool = False


def definitions_in(path: Path) -> Iterator[Definition]:
    if path.suffix == ".h":
        yield Definition(path.name)
    source = path.read_text(encoding="utf-8")
    yield from (Definition(name, is_nested=bool(indent)) for indent, name in TYPE.findall(source))
    yield from (Definition(name) for pattern in (ALIAS, TYPEDEF, MACRO) for name in pattern.findall(source))


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    files: defaultdict[str, set[str]] = defaultdict(set)
    standing_alone: set[str] = set()
    for path in (path for folder in FOLDERS for path in (root / folder).rglob("*") if path.suffix in CPP_SUFFIXES):
        for name, is_nested in definitions_in(path):
            files[name].add(path.relative_to(root).as_posix())
            if not is_nested:
                standing_alone.add(name)
    for table in (table for folder in FOLDERS for table in (root / folder).rglob("*.def")):
        standing_alone -= set(PARAMETER.findall(table.read_text(encoding="utf-8")))
    clashes = [f"{name} is defined in {' and '.join(sorted(files[name]))}"
               for name in sorted(standing_alone) if len(files[name]) > 1]
    print("\n".join(clashes) or f"Each of {len(standing_alone)} names stands for one thing.")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
