// Only libdemi.so has this file. Debian's libasmjit.a refers to `stderr` in a way that a shared library
// cannot, so the link turns every such reference into one to this hidden copy (--wrap=stderr).
#include <cstdio>

#ifndef DEMI_SYSTEM_ALLOCATOR
#include <mimalloc.h>
#endif

// NOLINTBEGIN(bugprone-reserved-identifier,cppcoreguidelines-avoid-non-const-global-variables)
extern "C" {
extern FILE* __real_stderr;
FILE* __wrap_stderr = nullptr;
}
// NOLINTEND(bugprone-reserved-identifier,cppcoreguidelines-avoid-non-const-global-variables)

namespace {

// Before any constructor of the default priority.
[[gnu::constructor(101)]] void copyStandardError() { __wrap_stderr = __real_stderr; }

// Since 2.1 mimalloc reserves a gigabyte at a time, all of which mlockall would make resident. This leaves a
// size from the environment as it is.
#if defined(MI_MALLOC_VERSION) && MI_MALLOC_VERSION >= 212
[[gnu::constructor]] void reserveLessAtOnce() {
  constexpr long kArenaKilobytes = 64L * 1024;
  mi_option_set_default(mi_option_arena_reserve, kArenaKilobytes);
}
#endif

}  // namespace
