#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kInvokeNatives{};

}  // namespace demi
