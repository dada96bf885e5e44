#pragma once

#include "core/base/function_ref.h"
#include "runtime/options/vm_config.h"

namespace demi {

class JavaThread;

// The JDK lacks something that a row of runtime/jdk/ names.
class JdkMisfit : public VmError {
 public:
  using VmError::VmError;
};

// Takes the class library from nothing to having a system class loader, on a thread that becomes "main".
// Throws VmError.
void bootClassLibrary(JavaThread& thread);

// After the boot: the JDK's agent for JMX, as the system properties describe it. Throws VmError.
void startManagementAgent(JavaThread& thread);

// Turns what Java throws in `step` into a VmError.
void runOrFailToStart(JavaThread& thread, FunctionRef<void()> step);

}  // namespace demi
