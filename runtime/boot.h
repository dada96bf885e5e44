#pragma once

namespace demi {

class JavaThread;

// Takes the class library from nothing to having a system class loader, on a thread that becomes "main".
// Throws VmError.
void bootClassLibrary(JavaThread& thread);

// Gives a thread that C++ has attached a java.lang.Thread in the main thread group.
void nameAttachedThread(JavaThread& thread, const char* name);

}  // namespace demi
