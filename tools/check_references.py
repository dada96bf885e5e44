#!/usr/bin/env python3
"""Checks that runtime/ holds references in ways that a build with assertions can check.

The types of core/model/bare.h fail when they are used after a possible safepoint. The *raw* forms, a Ref that is
copied or a plain pointer into an object, would not. So they may appear only

- in a block that has opened a NoSafepointScope, or in a function or a class that has one;
- on a line whose comment calls the thing a root, which is a Ref that the collector updates;
- in the interpreter's loop, which reads each reference from its frame anew.

Also, no call may take a bare reference in one argument and pass the thread on in another. Whether that is wrong
depends on the order in which the compiler evaluates them, so a test of one build proves nothing about the next.

Usage: check_references.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cpp_text import COMMENT_OR_LITERAL, blank

UNCHECKED_FILES = {"runtime/interpreter/dispatch.cpp"}
SCOPE = re.compile(r"\bNoSafepoint(?:Scope|Lock)\b")
MEMBER_SCOPE = re.compile(r"\bNoSafepoint(?:Scope|Lock)&? \w+_[;{]")
ROOT_COMMENT = re.compile(r"//.*\broots?\b")

# These name the type, and copy no reference.
MENTION = re.compile(r"\b(?:sizeof|alignof)\(Ref\)|\b(?:is_same_v|same_as|conditional_t)<[^;(]*?\bRef\b"
                     r"|\b(?:BarePtr|BareSpan|elements|static_cast|rootOf)<Ref>")
# These give a Ref, of which `auto` would make an unchecked copy: the common roots, and the heap's own functions.
GIVES_REF = (r"(?:std::exchange\()?\S+(?:\.|->)(?:mirror|pendingException|threadObject)[,;]|\*\S*[rR]oot\w*;"
             r"|\S+(?:\.|->)(?:reference|lockedObject|encode|keepAlive|compareAndExchange|takePendingReferences)\(")
RAW_FORMS = [
    (re.compile(r"\bRef\b(?! ?(?:::|[*&]))"), "a Ref is not checked: use a BareRef"),
    (re.compile(rf"\bauto \w+ =\s+(?:{GIVES_REF})"), "this copies a Ref, which is not checked: use a BareRef"),
    (re.compile(r"(?<!::)\b(?:Object|Array)[*&]|\bheap(?:_|\(\))?\.decode(?:Array)?\(|->(?:at|data)<"),
     "a plain pointer into the heap is not checked: use a BarePtr"),
    (re.compile(r"(?:(?<![\w&])&\*?|\w& \w+ = \*?)[\w.]+\.(?:object\(\)|elements<)"),
     "a place in an object is not checked once its address is taken: use a BarePtr"),
]
BARE_SOURCE = re.compile(r"(?:\.|->)(?:ref\(\)|elements<|as<BareRef>)|(?<!thread)(?<!thread_)\.object\(\)")
PASSES_THREAD = re.compile(r"\b(?!Handle\b)\w+(?:<[^()]*>)?\((?:env\.)?thread_?[,)]")


@dataclass
class Block:
    """A pair of braces, with the heading before it."""

    start: int
    heading: str
    own_text: list[tuple[int, str]] = field(default_factory=list)  # by position; not that of inner blocks
    end: int = 0

    def forbids_safepoints_at(self, position: int) -> bool:
        if not self.start <= position < self.end or "namespace" in self.heading:
            return False
        is_class = re.search(r"\b(?:class|struct) \w+[^()]*$", self.heading)
        return SCOPE.search(self.heading) is not None or any(
            MEMBER_SCOPE.search(text) if is_class else start <= position and SCOPE.search(text)
            for start, text in self.own_text
        )


def statements_in(code: str) -> Iterator[re.Match[str]]:
    """Each runs up to a semicolon or a brace."""
    return re.finditer(r"[^;{}]*[;{}]", code)


def blocks_in(code: str) -> Iterator[Block]:
    enclosing = [Block(0, "")]
    for statement in statements_in(code):
        if statement[0].endswith("{"):
            enclosing.append(Block(statement.start(), statement[0]))
        elif statement[0].endswith("}") and len(enclosing) > 1:
            enclosing[-1].end = statement.end()
            yield enclosing.pop()
        else:
            enclosing[-1].own_text.append((statement.start(), statement[0]))


def argument_lists_in(code: str) -> Iterator[tuple[int, list[str]]]:
    """With the position of each. Braces give their elements an order, so only parentheses count."""
    starts: list[list[int]] = []
    for mark in re.finditer(r"[(){},]", code):
        if mark[0] in "({":
            starts.append([mark.end()])
        elif starts and mark[0] == ",":
            starts[-1].append(mark.end())
        elif starts:
            bounds = [*starts.pop(), mark.end()]
            if mark[0] == ")":
                yield bounds[0], [code[start:end] for start, end in zip(bounds, bounds[1:])]


def faults_in(source: str) -> Iterator[tuple[int, str]]:
    code = MENTION.sub(blank, COMMENT_OR_LITERAL.sub(blank, source))
    blocks = list(blocks_in(code))
    lines = source.splitlines()

    def candidates() -> Iterator[tuple[int, str]]:
        for statement in statements_in(code):
            if not SCOPE.search(statement[0]):
                for pattern, advice in RAW_FORMS:
                    yield from ((statement.start() + raw.start(), advice) for raw in pattern.finditer(statement[0]))
        for position, arguments in argument_lists_in(code):
            # The body of a lambda runs after all the arguments have been evaluated.
            evaluated = list(enumerate(argument for argument in arguments if not argument.lstrip().startswith("[")))
            if any(i != j and BARE_SOURCE.search(a) and PASSES_THREAD.search(b)
                   for i, a in evaluated for j, b in evaluated):
                yield position, "one argument may make another's bare reference stale: evaluate it first"

    for position, advice in candidates():
        line = code.count("\n", 0, position)
        if not ROOT_COMMENT.search(lines[line]) and not any(b.forbids_safepoints_at(position) for b in blocks):
            yield line + 1, advice


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    names = sorted(path.relative_to(root).as_posix() for path in (root / "runtime").rglob("*")
                   if path.suffix in (".h", ".cpp"))
    faults = [f"{name}:{line}: {advice}" for name in names if name not in UNCHECKED_FILES
              for line, advice in sorted(set(faults_in((root / name).read_text(encoding="utf-8"))))]
    print("\n".join(faults) or f"None of {len(names)} files holds a reference that is not checked.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
