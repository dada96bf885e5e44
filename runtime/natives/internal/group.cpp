#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kInternalNatives{};

}  // namespace demi
