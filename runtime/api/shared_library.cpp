// Only libdemi.so has this file. Debian's libasmjit.a refers to `stderr` in a way that a shared library
// cannot, so the link turns every such reference into one to this hidden copy (--wrap=stderr).
#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier,cppcoreguidelines-avoid-non-const-global-variables)
extern "C" {
extern FILE* __real_stderr;
FILE* __wrap_stderr = nullptr;
}
// NOLINTEND(bugprone-reserved-identifier,cppcoreguidelines-avoid-non-const-global-variables)

namespace {

// Before any constructor of the default priority.
[[gnu::constructor(101)]] void copyStandardError() { __wrap_stderr = __real_stderr; }

}  // namespace
