#!/usr/bin/env python3
"""Checks that the VM names the JDK's classes and members only in runtime/jdk/, and where it declares natives.

Elsewhere it refuses a string literal that spells a class, a package or a descriptor of the JDK, with slashes or
dots, and a search for a member by a literal name. A literal with a space in it is a message, and may say anything.
It also refuses a row that nothing uses, since every row is a demand on the JDK.

Usage: check_jdk_names.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDERS = ["core", "codecache", "gc", "compiler", "runtime"]
HOME = "runtime/jdk/"
EXEMPT = (
    HOME,
    # What the JVM specification fixes.
    "core/classfile/specified_names.h",
    # An ordinary host: it sees only the public API, which finds classes by name and reports a miss as an error.
    "runtime/launcher/",
)
# System properties that are spelled like classes.
PROPERTIES = {"java.lang.Integer.IntegerCache.high", "sun.nio.MaxDirectMemorySize"}

LITERAL = r'"(?:\\.|[^"\\\n])*"'
TOKEN = re.compile(rf"""//.*|/\*[\s\S]*?\*/|R"\([\s\S]*?\)"|{LITERAL}|(?<!\w)'(?:\\.|[^'\\\n])+'""")
INCLUDE = r"^#include.*"
NATIVE_TABLE = r"^DEMI_(?:NATIVES|REPLACEMENTS)\([\s\S]*?\};$"
MACRO_OF_NATIVES = r"^#define(?=(?:.*\\\n)*.*\bkNative<)(?:.*\\\n)*.*"
ALLOWED = re.compile("|".join([INCLUDE, NATIVE_TABLE, MACRO_OF_NATIVES]), re.MULTILINE)

ADJACENT_LITERALS = re.compile(rf"{LITERAL}(?:\s*{LITERAL})*")
JDK_NAME = re.compile(r"(?:^|L)(?:java|javax|jdk|sun|com.sun)(?:/|(?:\.[a-z]\w*)+\.[A-Z])")
# Constructors and initializers, whose names begin with '<', are the specification's.
LOOK_UP = re.compile(r"""(?:\bfind(?:Field|Method)\(
                          | \b(?:lookUp|link)(?:Field|Method)\((?:[^;"()]|\([^;"()]*\))*
                          | (?:\bname\(\)|\)\.name|\bname\.view\(\))\s*[=!]=
                         )\s*"[^<"]""", re.VERBOSE)
# A class counts as used by the rows of its members, which are indented below it.
ROW = re.compile(r"^(?: +[A-Z_]+|(?:CLASS|ERROR)(?!.*\n ))\((k\w+),", re.MULTILINE)
ROW_USE = re.compile(r"\b(?:jdk|errors)::(k\w+)")
CONSTANT = re.compile(r"\bk\w+")


def blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def faults_in(source: str) -> Iterator[tuple[int, str]]:
    code = ALLOWED.sub(blank, TOKEN.sub(lambda token: token[0] if token[0][0] == '"' else blank(token), source))
    for literals in ADJACENT_LITERALS.finditer(code):
        text = "".join(part[1:-1] for part in re.findall(LITERAL, literals[0]))
        if " " not in text and text not in PROPERTIES and JDK_NAME.search(text):
            yield code.count("\n", 0, literals.start()) + 1, f'"{text}" is a name from the JDK'
    for look_up in LOOK_UP.finditer(code):
        yield code.count("\n", 0, look_up.end()) + 1, "this looks for a member by its name"


def unused_rows(root: Path, sources: dict[str, str]) -> Iterator[str]:
    used = {row for name, source in sources.items()
            for row in (CONSTANT if name.startswith(HOME) else ROW_USE).findall(TOKEN.sub(blank, source))}
    for table in sorted((root / HOME).rglob("*.def")):
        rows = ROW.findall(table.read_text(encoding="utf-8"))
        yield from (f"{table.relative_to(root).as_posix()}: nothing uses {row}" for row in rows if row not in used)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    sources = {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for folder in FOLDERS
               for path in sorted((root / folder).rglob("*")) if path.suffix in (".h", ".cpp")}
    faults = [f"{name}:{line}: {fault}: use a row of {HOME}" for name, source in sources.items()
              if not name.startswith(EXEMPT) for line, fault in sorted(faults_in(source))]
    faults += unused_rows(root, sources)
    print("\n".join(faults) or f"None of {len(sources)} files names the JDK where it should not.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
