#!/usr/bin/env python3
"""Rewrites the tables of docs/flags.md from core/base/flag_list.h. With --print, prints the page instead."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "flags.md"
# One for each run of rows in the header.
SECTIONS = ["Runtime", "Heap", "Running out of memory", "Compiler", "Code cache"]
ROW = re.compile(r'FLAG\((\w+), +(\w+), (.+?), (.+?), (.+?), (Product|Diagnostic), "(.*)"\)')
WORDS = {
    '""': "", "true": "on", "false": "off", "kAssertions": "on with assertions",
    "INT32_MIN": "-2^31", "INT32_MAX": "2^31-1",
}


def spelled(expression: str) -> str:
    """As a user would type it: 240 * kMB is 240m."""
    return WORDS.get(expression, re.sub(r" \* k([KMG])B", lambda unit: unit[1].lower(), expression))


def table_row(row: re.Match[str]) -> str:
    kind, name, default, minimum, maximum, level, meaning = row.groups()
    values = {"Bool": "", "Text": "text", "Lines": "text"}.get(kind)
    if values is None:
        values = spelled(minimum) + (" or more" if maximum == "kNoFlagLimit" else f" to {spelled(maximum)}")
    mark = " \\*" if level == "Diagnostic" else ""
    return f"| `{name}`{mark} | {spelled(default)} | {values} | {meaning} |\n"


def page() -> str:
    text = PAGE.read_text().split(f"\n## {SECTIONS[0]}\n")[0]
    groups = (ROOT / "core" / "base" / "flag_list.h").read_text().split("\n  \\\n")
    for title, group in zip(SECTIONS, groups, strict=True):
        text += f"\n## {title}\n\n| Flag | Default | Values | Meaning |\n|---|---|---|---|\n"
        text += "".join(table_row(row) for row in ROW.finditer(group))
    return text


if __name__ == "__main__":
    if sys.argv[1:] == ["--print"]:
        print(page(), end="")
    else:
        PAGE.write_text(page())
