#!/usr/bin/env python3
"""Loads HTTP servers on the loopback address with wrk, on Demi and on HotSpot in turn.

It needs Debian's wrk and libjetty9-java.  Example:  bench/http/run.py JdkServer --pairs 5
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent / "tests"))
from harness.process import demi_path, jdk_tool  # noqa: E402

SERVERS = ["JdkServer", "JettyServer", "ThreadServer"]
JETTY = [f"/usr/share/java/jetty9-{part}.jar" for part in ("server", "servlet", "security", "http", "io", "util")]
JARS = ":".join([*JETTY, "/usr/share/java/servlet-api.jar"])
CONNECTIONS = 32


class Figures(NamedTuple):
    requests_a_second: float
    peak_megabytes: float


def load(port: int, seconds: int) -> float:
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", f"http://127.0.0.1:{port}/items"]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        sys.exit(f"Some requests failed:\n{report}")
    return float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def measure(command: list[str], warm_up: int, seconds: int) -> Figures:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            port = int(server.stdout.readline())
            load(port, warm_up)
            rate = load(port, seconds)
            status = Path(f"/proc/{server.pid}/status").read_text()
            return Figures(rate, int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024)
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("servers", nargs="*", default=SERVERS, help=" or ".join(SERVERS))
    parser.add_argument("--pairs", type=int, default=3, help="runs of each VM, of which the median counts")
    parser.add_argument("--warm-up", type=int, default=15, help="seconds of load before the measurement")
    parser.add_argument("--seconds", type=int, default=5, help="of the measurement")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as classes:
        subprocess.run([jdk_tool("javac"), "-cp", JARS, "-d", classes, *HERE.glob("*.java")], check=True)
        print(f"{'':14}{'requests a second':>26}{'peak resident MB':>24}")
        print(f"{'':14}" + f"{'Demi':>9}{'HotSpot':>9}{'ratio':>7}" * 2)
        for server in options.servers:
            commands = [[vm, "-cp", f"{classes}:{JARS}", server] for vm in (demi_path(), jdk_tool("java"))]
            pairs = [
                [measure(command, options.warm_up, options.seconds) for command in commands]
                for _ in range(options.pairs)
            ]
            print(f"{server:14}", end="")
            for field in range(len(Figures._fields)):
                ours, theirs = (statistics.median(pair[side][field] for pair in pairs) for side in (0, 1))
                print(f"{ours:9.0f}{theirs:9.0f}{ours / theirs:7.2f}", end="")
            print(flush=True)


if __name__ == "__main__":
    main()
