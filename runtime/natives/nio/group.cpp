#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kNioNatives{};

}  // namespace demi
