"""Finding JDKs, and choosing the one that supplies the compiler, the oracle and Demi's class library."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
RELEASES = (17, 21, 25)


class NoJdk(SystemExit):
    """Ends a script with its message."""


@dataclass(frozen=True)
class Jdk:
    home: Path
    release: int


def demi_path() -> str:
    return os.environ.get("DEMI", str(ROOT / "build" / "demi"))


def jdk_at(folder: str | Path | None) -> Jdk | None:
    """The JDK in a folder, if Demi supports it and it has a compiler."""
    if not folder:
        return None
    home = Path(folder).resolve()
    # A folder that `demi --make-jdk` has made stands for the JDK that it links to.
    if (home / ".demi-jdk").exists():
        home = (home / "lib" / "modules").readlink().parent.parent
    if not (home / "release").is_file() or not (home / "bin" / "javac").is_file():
        return None
    version = re.search(r'^JAVA_VERSION="(\d+)', (home / "release").read_text(), re.M)
    return Jdk(home, int(version[1])) if version and int(version[1]) in RELEASES else None


def build_jdk() -> Jdk | None:
    """The one that CMake found. A cross build records none, and goes with the native build."""
    for folder in (Path(demi_path()).parent, ROOT / "build"):
        cache = folder / "CMakeCache.txt"
        if cache.exists() and (home := re.search(r"^DEMI_JAVA_HOME:\w+=(.+)$", cache.read_text(), re.M)):
            return jdk_at(home[1])
    return None


def _candidates() -> Iterator[Jdk | None]:
    for release in RELEASES:
        if named := os.environ.get(f"JDK{release}_HOME"):
            jdk = jdk_at(named)
            if jdk is None or jdk.release != release:
                raise NoJdk(f"JDK{release}_HOME={named} is not a JDK {release}")
            yield jdk
    yield jdk_at(os.environ.get("JAVA_HOME"))
    yield build_jdk()
    # tools/fetch_jdk.sh fills this folder.
    fetched = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "demi-jdks")
    system = Path("/usr/lib/jvm")
    for folder, pattern in ((system, "java-*-openjdk-*"), (fetched, "*/lib/jvm"), (system, "*")):
        yield from map(jdk_at, sorted(folder.glob(pattern)))


def installed_jdks() -> dict[int, Jdk]:
    """One JDK of each release that can be found, from the oldest to the newest."""
    found: dict[int, Jdk] = {}
    for jdk in filter(None, _candidates()):
        found.setdefault(jdk.release, jdk)
    return dict(sorted(found.items()))


def current_jdk() -> Jdk:
    """The one that Demi would take: that of JAVA_HOME, or else the build's, or else the newest."""
    if jdk := jdk_at(os.environ.get("JAVA_HOME")) or build_jdk():
        return jdk
    if not (installed := installed_jdks()):
        raise NoJdk(f"No JDK was found. The supported ones are {', '.join(map(str, RELEASES))}")
    return installed[max(installed)]


def use_jdk(release: int | None) -> None:
    """Chooses the JDK for this process and its children. Modules of tests must be imported afterwards."""
    jdk = current_jdk() if release is None else installed_jdks().get(release)
    if jdk is None:
        raise NoJdk(f"No JDK {release} was found. Set JDK{release}_HOME, or run: tools/fetch_jdk.sh {release}")
    os.environ["JAVA_HOME"] = str(jdk.home)
