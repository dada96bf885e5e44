#include "runtime/natives/io/host_path.h"

#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/support/strings.h"

namespace demi {

HostPath HostPath::ofString(JavaThread& thread, const Handle& string) {
  return HostPath(toUtf8(thread, requireNonNull(thread, string)));
}

HostPath HostPath::ofFile(JavaThread& thread, const Handle& file) {
  return ofString(thread, getField<Handle>(requireNonNull(thread, file), "path"));
}

HostPath HostPath::at(JavaThread& /*thread*/, int64_t address) { return HostPath(pointerAt<char>(address)); }

}  // namespace demi
