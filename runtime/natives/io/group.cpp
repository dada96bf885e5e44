#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kIoNatives{};

}  // namespace demi
