#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kLangNatives{};

}  // namespace demi
