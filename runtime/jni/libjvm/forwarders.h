#pragma once

#include <jni.h>

// A JNI library that was linked with -ljvm asks the dynamic linker for "libjvm.so", and gets whatever is
// loaded under that name already, before any folder is searched. The launcher has that name itself.
// libdemi.so has its own, so it opens a tiny library of that name, whose three functions call libdemi.so's.
namespace demi {

struct JniExports {
  decltype(&JNI_GetDefaultJavaVMInitArgs) getDefaultArguments;
  decltype(&JNI_CreateJavaVM) create;
  decltype(&JNI_GetCreatedJavaVMs) getCreated;
};

// The name of the tiny library's JniExports, for libdemi.so to fill in.
inline constexpr const char* kForwardedExports = "demiForwardedExports";

}  // namespace demi
