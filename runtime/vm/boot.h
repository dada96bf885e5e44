#pragma once

namespace demi {

class JavaThread;

// Takes the class library from nothing to having a system class loader, on a thread that becomes "main".
// Throws VmError.
void bootClassLibrary(JavaThread& thread);

}  // namespace demi
