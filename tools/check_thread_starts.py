#!/usr/bin/env python3
"""Checks that the library starts its threads only through OsThread, which holds the policy on signals.

The launcher is an ordinary host, and starts its own.

Usage: check_thread_starts.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from floors import CPP_SUFFIXES, TOP_FOLDERS

EXEMPT = ("core/base/os_thread.cpp", "runtime/launcher/")
START = re.compile(r"\b(?:pthread_create|thrd_create|CLONE_THREAD|SIGEV_THREAD|std::(?:j?thread|async))\b")


def faults(root: Path) -> Iterator[str]:
    for path in sorted(path for folder in TOP_FOLDERS for path in (root / folder).rglob("*")):
        name = path.relative_to(root).as_posix()
        if path.suffix not in CPP_SUFFIXES or name.startswith(EXEMPT):
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if start := START.search(line.partition("//")[0]):
                yield f"{name}:{number}: {start[0]} starts a thread: use OsThread"


def main() -> int:
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
    print("\n".join(found) or "Only OsThread starts threads.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
