// The three functions that libjvm.so exports, by which a host that knows only JNI makes and finds VMs.
#include <algorithm>
#include <csignal>
#include <cstdio>

#include "core/classfile/class_file.h"
#include "runtime/jni/environment.h"
#include "runtime/jni/invocation/host_options.h"
#include "runtime/jni/invocation/libjvm_name.h"
#include "runtime/jni/jni_state.h"
#include "runtime/jni/process.h"
#include "runtime/jni/versions.h"
#include "runtime/options/log_outputs.h"
#include "runtime/options/vm_options.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/vm/whole_vm.h"

namespace demi {
namespace {

class HookedLog final : public LogOutputs {
 public:
  HookedLog(const LogOptions& options, const JniHooks& hooks) : LogOutputs(options), hooks_(hooks) {}

 protected:
  void print(FILE* stream, std::string_view text) override { hooks_.print(stream, text); }

 private:
  JniHooks hooks_;
};

// nullptr if the JDK is older than the version of JNI that the host asks for.
JniEnvironment* createVm(const JavaVMInitArgs& arguments, const JniHooks& hooks) {
  const JavaArithmeticScope arithmetic;
  freeRetiredVms();
  VmOptions options = parseVmOptions(collectHostOptions(arguments));
  options.ignoresUnknown |= arguments.ignoreUnrecognized != JNI_FALSE;
  settleJdk(options);
  if (!isInvocationVersion(arguments.version, options.config.javaRelease)) return nullptr;
  for (const std::string& warning : options.warnings)
    hooks.print(stderr, fmt::format("Demi warning: {}\n", warning));
  auto owned = std::make_unique<JniVm::Owned>(std::make_shared<HookedLog>(options.logging, hooks));
  options.config.log = owned->log.get();
  options.config.onExit = [hooks, &vm = owned->vm](int status) {
    const bool isCrash = vm->flags().CrashOnOutOfMemoryError && status == 128 + SIGABRT;
    if (isCrash && hooks.onAbort != nullptr) hooks.onAbort();
    if (hooks.onExit == nullptr) return;
    // Such a hook is written to end the process.
    vm->safepoints().holdForExit();
    hooks.onExit(status);
  };
  options.config.beforeOpeningLibrary = answerAsLibjvm;
  const auto vm = std::make_shared<WholeVm>(std::move(options.config));
  owned->vm = vm;
  vm->jni().hooks = hooks;
  JavaThread& main = vm->boot();
  vm->threads().makeIdle(main, true);
  JniVm::of(*vm).owned = owned.release();
  return &JniEnvironment::of(main);
}

}  // namespace
}  // namespace demi

// jni.h declares these three as exported C functions.

jint JNI_GetDefaultJavaVMInitArgs(void* args) {
  // No JDK has been chosen yet.
  const jint version = static_cast<JavaVMInitArgs*>(args)->version;
  return demi::isInvocationVersion(version, demi::kSupportedReleases.back()) ? JNI_OK : JNI_EVERSION;
}

jint JNI_CreateJavaVM(JavaVM** pvm, void** penv, void* args) {
  *pvm = nullptr;
  *penv = nullptr;
  if (JNI_GetDefaultJavaVMInitArgs(args) != JNI_OK) return JNI_EVERSION;
  const auto& arguments = *static_cast<JavaVMInitArgs*>(args);
  const auto hooks = demi::hooksIn(arguments);
  try {
    demi::JniEnvironment* env = demi::createVm(arguments, hooks);
    if (env == nullptr) return JNI_EVERSION;
    *pvm = &demi::JniVm::of(env->thread.vm);
    *penv = static_cast<JNIEnv*>(env);
    return JNI_OK;
  } catch (const demi::BadOption& error) {
    hooks.print(stderr, fmt::format("{}\n", error.what()));
    return JNI_EINVAL;
  } catch (const std::exception& error) {
    hooks.print(stderr, fmt::format("Error occurred during initialization of VM\n{}\n", error.what()));
    if (hooks.onAbort != nullptr) hooks.onAbort();
    return JNI_ERR;
  }
}

jint JNI_GetCreatedJavaVMs(JavaVM** buffer, jsize capacity, jsize* count) {
  const std::vector<JavaVM*> vms = demi::JniVm::alive();
  const auto total = static_cast<jsize>(vms.size());
  if (buffer != nullptr) std::copy_n(vms.begin(), std::clamp(capacity, 0, total), buffer);
  if (count != nullptr) *count = total;
  return JNI_OK;
}
