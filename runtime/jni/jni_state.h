#pragma once

#include <memory>

#include "core/base/pinned.h"
#include "core/model/published.h"
#include "runtime/jni/hooks.h"
#include "runtime/jni/library_copies.h"

namespace demi {

class JniVm;

// What JNI keeps for one VM.
struct JniState : Pinned {
  JniState();
  // Makes the JavaVM answer with errors from now on, and gives up the VM's libraries.
  ~JniState();

  Published<JniVm*> javaVm;  // null until C code first needs it
  JniHooks hooks;
  LibraryCopies jdkLibraries;
  std::unique_ptr<JniVm> javaVmOfJdkLibraries;
  // Whether the libraries are given up without being closed, as DestroyJavaVM wants.
  bool leavesLibrariesOpen = false;
};

}  // namespace demi
