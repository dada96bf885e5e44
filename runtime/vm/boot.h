#pragma once

namespace demi {

class JavaThread;
class Vm;

// Takes the class library from nothing to having a system class loader, on a thread that becomes "main".
// Throws VmError.
void bootClassLibrary(JavaThread& thread);

// Makes the calling thread, which is not attached, an idle thread of a booted VM. nullptr if the VM has no
// room for it or has ended. See ThreadRegistry::makeIdle.
JavaThread* attachHostThread(Vm& vm, const char* name, bool isDaemon, bool isAwaited);

// Gives a thread that C++ has attached a java.lang.Thread in the main thread group.
void nameAttachedThread(JavaThread& thread, const char* name);

}  // namespace demi
