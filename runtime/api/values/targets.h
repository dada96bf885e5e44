#pragma once

#include "core/model/class.h"

namespace demi {

class JavaThread;

// The loader that finds a class which the host names while it uses `type`. The JDK's own loaders would find
// none of the host's, so the class path's stands in for them.
Loader& loaderForHost(JavaThread& thread, const Class& type);

// Whether a sequence of the host's has to be a List, and not an array, to pass for `type`.
bool wantsList(JavaThread& thread, const Class& type);

}  // namespace demi
