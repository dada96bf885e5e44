"""Running commands, and finding the two VMs."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .jdks import ROOT as ROOT
from .jdks import current_jdk
from .jdks import demi_path as demi_path  # noqa: F401

# Java may ask for more native memory than there is, and must get an error. The launcher exits without
# taking its VM apart, which is no leak.
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "allocator_may_return_null=1:detect_leaks=0"}
# Boot snapshots are kept out of the user's own cache.
SETTLED = {"LC_ALL": "C.UTF-8", "XDG_CACHE_HOME": str(ROOT / "build" / "cache")}
# HotSpot's optimizing compiler gives wrong answers in some updates, and only when it happens to finish in time.
WITHOUT_C2 = "-XX:TieredStopAtLevel=1"


@dataclass(frozen=True)
class Result:
    status: int | None  # None: it ran out of time
    stdout: str
    stderr: str
    seconds: float = 0


def jdk_tool(name: str) -> str:
    """The current JDK's copy of a tool, whichever is first on PATH."""
    return str(current_jdk().home / "bin" / name)


def oracle() -> list[str]:
    """The HotSpot whose answers count as right."""
    return [jdk_tool("java"), WITHOUT_C2]


def run(
    command: Sequence[str],
    timeout: float,
    *,
    folder: Path | None = None,
    stdin: str = "",
    environment: Mapping[str, str] | None = None,
) -> Result:
    """`environment` is added to this process's own. A command that runs out of time is killed."""
    with tempfile.TemporaryFile() as feed, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        feed.write(stdin.encode())
        feed.seek(0)
        variables = {**SANITIZER_OPTIONS, **os.environ, **SETTLED, **(environment or {})}
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdin=feed, stdout=out, stderr=err, cwd=folder, env=variables, start_new_session=True
        )
        # Popen.wait(timeout) polls, which would blur timings of a few milliseconds.
        watchdog = threading.Timer(timeout, os.killpg, (child.pid, signal.SIGKILL))
        watchdog.start()
        try:
            status = child.wait()
        finally:
            watchdog.cancel()
            child.kill()
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
        return Result(None if seconds >= timeout else status, stdout, stderr, seconds)
