#pragma once

#include "core/base/pinned.h"
#include "core/model/published.h"
#include "runtime/jni/hooks.h"

namespace demi {

class JniVm;

// What JNI keeps for one VM.
struct JniState : Pinned {
  // Makes the JavaVM answer with errors from now on, and gives up the VM's libraries.
  ~JniState();

  Published<JniVm*> javaVm;  // null until C code first needs it
  JniHooks hooks;
  // Whether the libraries are given up without being closed, as DestroyJavaVM wants.
  bool leavesLibrariesOpen = false;
};

}  // namespace demi
