// Stands in for runtime/foreign/ in a build that leaves that out. The JDK then has no linker, and
// Linker.nativeLinker throws UnsupportedOperationException. Segments and arenas need none.
#include "runtime/natives/native.h"

namespace demi {

DEMI_NATIVES(NoForeignLinker, "jdk/internal/vm/ForeignLinkerSupport") = {
    {"isSupported0", "()Z", kReturn<false>, jdk::kSince21},
};

}  // namespace demi
