#pragma once

#include "core/base/function_ref.h"

namespace demi {

struct Class;
struct Method;
class SnapshotWriter;

// Relocates all that a class has made, and gives each of its methods to `finish`, which sees to what higher
// floors have added: the entry cell, the quickened code, frame maps and the state of tiering. A saved method
// has no compiled code and no native function.
void relocateClass(SnapshotWriter& out, Class& type, FunctionRef<void(Method&)> finish);

}  // namespace demi
