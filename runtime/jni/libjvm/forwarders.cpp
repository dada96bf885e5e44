#include "runtime/jni/libjvm/forwarders.h"

extern "C" {
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): filled in before any call
[[gnu::visibility("default")]] demi::JniExports demiForwardedExports;
}

jint JNI_GetDefaultJavaVMInitArgs(void* args) { return demiForwardedExports.getDefaultArguments(args); }

jint JNI_CreateJavaVM(JavaVM** pvm, void** penv, void* args) {
  return demiForwardedExports.create(pvm, penv, args);
}

jint JNI_GetCreatedJavaVMs(JavaVM** buffer, jsize capacity, jsize* count) {
  return demiForwardedExports.getCreated(buffer, capacity, count);
}
