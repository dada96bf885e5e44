#!/usr/bin/env python3
"""Checks that the VM names the JDK's classes and members only in runtime/jdk/, and where it declares natives.

Elsewhere it refuses a string literal that spells a class, a package, a module or a descriptor of the JDK, with slashes
or dots. It refuses a literal that is given to a search for a member, or is compared with something's `name`. It also
refuses a row that nothing uses, since every row is a demand on the JDK.

It reads text and knows no types, so it does not see:
- a member's name that reaches the search or comparison through a constant, a variable or another function;
- a comparison with a plain variable, as in `name == "run"`;
- a name that is put together from pieces, none of which begins like one of the JDK's packages;
- anything in a literal with a space in it, which it takes for a message;
- a field's offset that is written as a number.

Usage: check_jdk_names.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from cpp_text import COMMENT_OR_LITERAL, LITERAL, blank
from floors import CPP_SUFFIXES

FOLDERS = ["core", "codecache", "gc", "compiler", "runtime"]
HOME = "runtime/jdk/"
EXEMPT = (
    HOME,
    # What the JVM specification fixes.
    "core/classfile/specified_names.h",
    # An ordinary host: it sees only the public API, which finds classes by name and reports a miss as an error.
    "runtime/launcher/",
)
# System properties, which are spelled like packages or classes.
PROPERTY = re.compile(r"""java\.(?:class\.path|compiler|home|library\.path|vm\..*|lang\.Integer\.IntegerCache\.high)
                        | java\.net\.preferIPv4Stack
                        | jdk\.(?:boot\.class\.path\.append|debug|module\..*|virtualThreadScheduler\..*)
                        | sun\.(?:boot\.library\.path|management\.compiler|nio\.MaxDirectMemorySize)
                        | sun\.(?:font\.layout\.ffm|misc\.unsafe\.memory\.access)""", re.VERBOSE)

INCLUDE = r"^#include.*"
NATIVE_TABLE = r"^[ \t]*DEMI_(?:NATIVES|REPLACEMENTS)\([\s\S]*?\};$"
MACRO_OF_NATIVES = r"^#define(?=(?:.*\\\n)*.*\bkNative<)(?:.*\\\n)*.*"
ALLOWED = re.compile("|".join([INCLUDE, NATIVE_TABLE, MACRO_OF_NATIVES]), re.MULTILINE)

ADJACENT_LITERALS = re.compile(rf"{LITERAL}(?:\s*{LITERAL})*")
JDK_NAME = re.compile(r"(?:^|L)(?:java|javax|jdk|sun|com[./]sun|org[./](?:ietf|jcp|w3c|xml))[./]")
# Not a name that begins with '<' or '[': those of constructors, initializers and arrays are the specification's.
NAME_LITERAL = r'"[^<\["\n][^"\n]*"'
NAME_OF = r"(?:\bname\(\)|(?<!flag)(?:\.|->)name\b(?!\()|\bname\.view\(\))"
LOOK_UP = re.compile(rf"""(?:\bfind(?:Field|Method)\(
                           | \b(?:lookUp|link)(?:Field|Method)\((?:[^;"()]|\([^;"()]*\))*
                           | {NAME_OF}(?:\s*[=!]=|\.(?:starts_with|ends_with|contains)\()
                          )\s*{NAME_LITERAL}
                          | {NAME_LITERAL}\s*[=!]=\s*[\w.>()-]*{NAME_OF}""", re.VERBOSE)
# A class counts as used by the rows of its members, which are indented below it.
ROW = re.compile(r"^(?: +[A-Z_]+|(?:CLASS|ERROR)(?!.*\n ))\((k\w+),", re.MULTILINE)
ROW_USE = re.compile(r"\b(?:jdk|errors)::(k\w+)")
CONSTANT = re.compile(r"\bk\w+")


def only_strings(token: re.Match[str]) -> str:
    """Blanks a comment or a character, and turns a raw string into a plain one."""
    if token[0][0] == "R":
        return '"' + re.sub(r'["\\\n]', " ", token[2]) + '"' + "\n" * token[0].count("\n")
    return token[0] if token[0][0] == '"' else blank(token)


def faults_in(source: str) -> Iterator[tuple[int, str]]:
    code = ALLOWED.sub(blank, COMMENT_OR_LITERAL.sub(only_strings, source))
    for literals in ADJACENT_LITERALS.finditer(code):
        text = "".join(part[1:-1] for part in re.findall(LITERAL, literals[0]))
        if " " not in text and not PROPERTY.fullmatch(text) and JDK_NAME.search(text):
            yield code.count("\n", 0, literals.start()) + 1, f'"{text}" is a name from the JDK'
    for look_up in LOOK_UP.finditer(code):
        yield code.count("\n", 0, look_up.end()) + 1, "this looks for a member by its name"


def unused_rows(root: Path, sources: dict[str, str]) -> Iterator[str]:
    used = {row for name, source in sources.items()
            for row in (CONSTANT if name.startswith(HOME) else ROW_USE).findall(COMMENT_OR_LITERAL.sub(blank, source))}
    for table in sorted((root / HOME).rglob("*.def")):
        rows = ROW.findall(table.read_text(encoding="utf-8"))
        yield from (f"{table.relative_to(root).as_posix()}: nothing uses {row}" for row in rows if row not in used)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    sources = {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for folder in FOLDERS
               for path in sorted((root / folder).rglob("*")) if path.suffix in CPP_SUFFIXES}
    faults = [f"{name}:{line}: {fault}: use a row of {HOME}" for name, source in sources.items()
              if not name.startswith(EXEMPT) for line, fault in sorted(faults_in(source))]
    faults += unused_rows(root, sources)
    print("\n".join(faults) or f"None of {len(sources)} files names the JDK where it should not.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
