#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kReflectNatives{};

}  // namespace demi
