"""The order of the project's folders. Each is a floor, which may use only itself and the floors below it."""

import posixpath

# Lowest first. Outside runtime/, a floor is a top folder with all that is in it. Inside, each folder is one.
FLOORS = [
    "include",
    "core",
    "codecache",
    "gc",
    "compiler",
    "runtime/os",
    "runtime/options",
    "runtime/boot_paths",
    "runtime/parts",
    "runtime/jdk/tables",
    "runtime/jdk",
    "runtime/threads",
    "runtime/objects",
    "runtime/thread_protocol",
    "runtime/loader",
    "runtime/invoke",
    "runtime/interpreter",
    "runtime/tiering/inspection",
    "runtime/tiering",
    "runtime/continuations",
    "runtime/cancellation",
    "runtime/heap_dump",
    "runtime/natives",
    "runtime/natives/resources",
    "runtime/natives/files",
    "runtime/natives/io",
    "runtime/natives/nio",
    "runtime/natives/net",
    "runtime/natives/zip",
    "runtime/natives/reflect",
    "runtime/natives/invoke",
    "runtime/natives/lang",
    "runtime/natives/process",
    "runtime/natives/internal",
    "runtime/natives/management",
    "runtime/jni",
    "runtime/foreign",
    "runtime/snapshot",
    "runtime/vm",
    "runtime/jni/libjvm",
    "runtime/jni/invocation",
    "runtime/api",
    "runtime/api/values",
    "runtime/launcher",
]
TOP_FOLDERS = list(dict.fromkeys(floor.partition("/")[0] for floor in FLOORS))
CPP_SUFFIXES = (".h", ".hh", ".hpp", ".cc", ".cpp", ".cxx", ".inc")


def floor_of(path: str) -> str | None:
    """For a file, named from the project's root. A unit test is on the floor whose folder it mirrors."""
    folder = posixpath.dirname(path.removeprefix("tests/"))
    top = folder.partition("/")[0]
    floor = {"demi": "include", "runtime": folder}.get(top, top)
    return floor if floor in FLOORS else None


def is_above(floor: str, other: str) -> bool:
    return FLOORS.index(floor) > FLOORS.index(other)
