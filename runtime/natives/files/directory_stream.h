#pragma once

#include <dirent.h>

#include "runtime/natives/files/system_calls.h"

namespace demi {

// Like fdopendir, for a descriptor that the VM owns. The value is the address of the DIR, and closing the
// descriptor closes that too.
CallResult openDirectoryStream(JavaThread& thread, int descriptor);
// The value is the address of the entry, or 0 at the end.
CallResult readDirectoryStream(JavaThread& thread, DIR* stream);

}  // namespace demi
