"""Finds the comments and literals in C++, which the checks must not take for code."""

import re

LITERAL = r'"(?:\\.|[^"\\\n])*"'
# Of a raw string, the second group is the text.
COMMENT_OR_LITERAL = re.compile(
    rf"""//.*|/\*[\s\S]*?\*/|R"(\w*)\(([\s\S]*?)\)\1"|{LITERAL}|(?<!\w)'(?:\\.|[^'\\\n])+'""")


def blank(match: re.Match[str]) -> str:
    """Spaces in place of the match, with its lines kept."""
    return re.sub(r".", " ", match[0])
