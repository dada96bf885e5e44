#!/usr/bin/env python3
"""Checks that each floor includes only itself and the floors below it, and the launcher only the public API.

tools/floors.py has the order. A C++ source in a folder that is on no floor is refused too.

Usage: check_includes.py [ROOT]
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from floors import CPP_SUFFIXES, TOP_FOLDERS, floor_of, is_above

LAUNCHER = "runtime/launcher/"
SOURCES = (*CPP_SUFFIXES, ".def")
# Top folders that are no part of the VM. Of tests/, the folders that mirror a floor are checked.
OUTSIDE = re.compile(r"tests|bench|examples|build.*|\..*")
GENERATED = ["report_page.h"]
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def fault(includer: str, quote: str, included: str) -> str | None:
    own, other = floor_of(includer), floor_of(included)
    is_known = other is not None or included.startswith("runtime/") or included in GENERATED
    if posixpath.normpath(included) != included or (quote == '"' and not is_known):
        return "is not named from the project's root"
    if own is None or other is None:
        return None
    if included.startswith("tests/") and not includer.startswith("tests/"):
        return "belongs to the tests"
    if includer.startswith(LAUNCHER) and not included.startswith((LAUNCHER, "demi/")):
        return "is not public, and the launcher is an ordinary host"
    return f"is above {own}/" if is_above(other, own) else None


def faults(root: Path) -> Iterator[str]:
    folders = sorted(path.name for path in root.iterdir() if path.is_dir() and not OUTSIDE.fullmatch(path.name))
    for folder in [*folders, *(f"tests/{top}" for top in TOP_FOLDERS)]:
        for path in sorted(path for path in (root / folder).rglob("*") if path.suffix in SOURCES):
            name = path.relative_to(root).as_posix()
            if floor_of(name) is None:
                yield f"{name} is on no floor: give its folder a place in tools/floors.py"
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                if (include := INCLUDE.match(line)) and (reason := fault(name, include[1], include[2])):
                    yield f"{name}:{number}: {include[2]} {reason}"


def main() -> int:
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
    print("\n".join(found) or "Includes point only down the floors.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
