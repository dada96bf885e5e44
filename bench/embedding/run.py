#!/usr/bin/env python3
"""Builds hosts for Demi's C API and for both VMs' JNI, runs them in turn, and prints their figures side by side.

Run `./dev build` first. It takes about two minutes. With the argument `calls` it only times calls.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent.parent / "build"
HOSTS = BUILD / "bench" / "embedding"
Figures = dict[str, float]


def measure(host: str, what: str) -> Figures:
    command = [str(HOSTS / host), str(HOSTS / "classes"), what]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def in_turn(what: str, rounds: int, *hosts: str) -> list[Figures]:
    """The median of each figure, for each host."""
    runs = [[measure(host, what) for host in hosts] for _ in range(rounds)]
    return [{name: statistics.median(run[name] for run in side) for name in side[0]} for side in zip(*runs)]


def row(label: str, ours: float, theirs: float | None = None) -> None:
    peer = "" if theirs is None else f"{theirs:10.2f}{ours / theirs:8.2f}"
    print(f"{label:52}{ours:10.2f}{peer}", flush=True)


def stripped_megabytes(library: Path) -> float:
    with tempfile.NamedTemporaryFile() as copy:
        subprocess.run(["strip", "-o", copy.name, str(library)], check=True)
        return Path(copy.name).stat().st_size / 2**20


def main() -> None:
    hosts = ("demi_host", "demi_jni_host", "hotspot_host")
    subprocess.run(["cmake", "--build", str(BUILD), "--target", *hosts], check=True)
    print(f"{'':52}{'Demi':>10}{'HotSpot':>10}{'ratio':>8}")
    ours, through_jni, theirs = in_turn("calls", 3, *hosts)
    for way, figures in (("demi.h", ours), ("JNI", through_jni)):
        row(f"Host to Java through {way}, ns", figures["to_java_ns"], theirs["to_java_ns"])
        row(f"Java to host through {way}, ns", figures["to_host_ns"], theirs["to_host_ns"])
    (figures,) = in_turn("plugins", 3, "demi_host")
    row("  Host to Java: what a budget adds, ns", figures["budget_ns"] - figures["plain_ns"])
    row("  Into a plugin, ns", figures["plugin_ns"], theirs["to_java_ns"])
    row("  From a fiber, ns", figures["fiber_ns"], theirs["to_java_ns"])
    row("Cancelling a compiled loop, ms", figures["cancel_ms"])
    ours, through_jni, theirs = in_turn("values", 3, *hosts)
    print("With a string and an object:")
    for way, figures, prefix in (("demi.h", ours, ""), ("demi.hpp", ours, "cpp_"), ("JNI", through_jni, "")):
        row(f"  Host to Java through {way}, ns", figures[prefix + "to_java_ns"], theirs["to_java_ns"])
        row(f"  Java to host through {way}, ns", figures[prefix + "to_host_ns"], theirs["to_host_ns"])
    figures = measure("demi_host", "conveniences")
    row("A call by name, ns", figures["by_name_ns"])
    row("The same with a number to box, ns", figures["by_name_boxing_ns"])
    row("Implementing an interface, ns", figures["implement_ns"])
    if sys.argv[1:] == ["calls"]:
        return
    ours, created = in_turn("create", 15, "demi_host", "hotspot_host")
    row("Create a VM and make the first call, ms", ours["create_ms"], created["create_ms"])
    for source, what in (("the boot snapshot", "further"), ("a user's snapshot", "snapshot")):
        print(f"From {source}:")
        figures = measure("demi_host", what)
        row("  A further VM and its first call, ms", figures["alone_ms"], created["create_ms"])
        row("  The same beside a live one, ms", figures["beside_ms"], created["create_ms"])
        row("  Each of 1,000 VMs (HotSpot: 1), MB", figures["each_mb"], created["private_mb"])
    for call in ("short", "long"):
        peak = figures[call + "_peak_ms"]
        row(f"  A library's first {call} call, over its peak, ms", figures[call + "_first_ms"], peak)
        row("  The same without a snapshot, ms", figures[call + "_cold_ms"], peak)
    row("Terminating a loop at level 4, ms", measure("demi_host", "terminate")["terminate_ms"])
    row("Stripped libdemi.so, MB", stripped_megabytes(BUILD / "libdemi.so"))
    cycles = measure("demi_host", "cycles")
    for name, label in (("mb", "Private MB"), ("mappings", "Mappings"), ("descriptors", "Descriptors"),
                        ("threads", "Threads")):
        print(f"{label} after 100 and after 1,000 cycles: {cycles['early_' + name]:.4g}, {cycles['late_' + name]:.4g}")


if __name__ == "__main__":
    main()
