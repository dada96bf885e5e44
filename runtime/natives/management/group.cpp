#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kManagementNatives{};

}  // namespace demi
