#!/usr/bin/env python3
"""Checks that no floor's object code uses a function or a variable that only a higher floor defines.

The check of includes cannot see a name that a low header declares and a high file defines. This one reads the
objects of a finished build, be it a unity build or not.

Usage: check_links.py [BUILD_FOLDER [NM]]
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from floors import FLOORS, floor_of, is_above

# As nm has them. Inline functions and templates are weak (W, V, u), and each user has a copy of its own.
DEFINED = "TDBR"
UNDEFINED = "U"
OBJECT = re.compile(r" -o (?P<object>CMakeFiles/demi_(?P<top>\w+)\.dir/(?P<path>\S+))")


def floor_of_object(top: str, path: str) -> str | None:
    """For an object of the library that the top folder `top` makes."""
    if top in FLOORS:
        return top
    if unity := re.fullmatch(r"Unity/unity_(\w+)_cxx\..*", path):
        return next((floor for floor in FLOORS if floor.replace("/", "_") == unity[1]), None)
    return floor_of(path)


def symbols(build: Path, nm: str) -> Iterator[tuple[str, str, str]]:
    """The floor, kind and name of each. Objects of sources that are gone stay behind, so the build is asked."""
    for step in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        made = OBJECT.search(step["command"])
        if made and (floor := floor_of_object(made["top"], made["path"])):
            command = [nm, "-gC", made["object"]]
            listing = subprocess.run(command, cwd=step["directory"], check=True, capture_output=True, text=True)
            for line in listing.stdout.splitlines():
                yield floor, line[17], line[19:]


def main() -> int:
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent / "build"
    found = list(symbols(build, sys.argv[2] if len(sys.argv) > 2 else "nm"))
    homes = {name: floor for floor, kind, name in found if kind in DEFINED}
    if not homes:
        print(f"{build} has no objects of Demi's.")
        return 1
    faults = {
        f"{floor}/ uses {name}, which is in {homes[name]}/ above it"
        for floor, kind, name in found
        if kind == UNDEFINED and name in homes and is_above(homes[name], floor)
    }
    print("\n".join(sorted(faults)) or "Links point only down the floors.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
