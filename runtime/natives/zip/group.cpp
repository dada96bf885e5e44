#include "runtime/natives/native.h"

namespace demi {

constinit const NativeGroup kZipNatives{};

}  // namespace demi
