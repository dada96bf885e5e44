// JNI's invocation interface: creating and destroying VMs, and attaching the host's threads to them.
#include <algorithm>
#include <csignal>
#include <cstdio>

#include "runtime/jni/functions.h"
#include "runtime/jni/host_options.h"
#include "runtime/jni/process.h"
#include "runtime/objects/calls.h"
#include "runtime/options/java_home.h"
#include "runtime/options/log_outputs.h"
#include "runtime/options/vm_options.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/vm/boot.h"

namespace demi {
namespace {

// The first version had other structures for its arguments.
bool isInvocationVersion(jint version) {
  return version != JNI_VERSION_1_1 && isSupportedJniVersion(version);
}

class HookedLog final : public LogOutputs {
 public:
  HookedLog(const LogOptions& options, const JniHooks& hooks) : LogOutputs(options), hooks_(hooks) {}

 protected:
  void print(FILE* stream, std::string_view text) override { hooks_.print(stream, text); }

 private:
  JniHooks hooks_;
};

JniEnvironment& createVm(const JavaVMInitArgs& arguments, const JniHooks& hooks) {
  const JavaArithmeticScope arithmetic;
  freeRetiredVms();
  VmOptions options = parseVmOptions(collectHostOptions(arguments));
  for (const std::string& warning : options.warnings)
    hooks.print(stderr, fmt::format("Demi warning: {}\n", warning));
  auto owned = std::make_unique<JniVm::Owned>(std::make_shared<HookedLog>(options.logging, hooks));
  options.config.log = owned->log.get();
  options.config.flags.JavaHome = findJavaHome(options.config.flags.JavaHome);
  options.config.onExit = [hooks, &vm = owned->vm](int status) {
    const bool isCrash = vm->flags().CrashOnOutOfMemoryError && status == 128 + SIGABRT;
    if (isCrash && hooks.onAbort != nullptr) hooks.onAbort();
    if (hooks.onExit == nullptr) return;
    // Such a hook is written to end the process.
    vm->threads().holdForExit();
    hooks.onExit(status);
  };
  owned->vm = std::make_shared<Vm>(std::move(options.config));
  Vm& vm = *owned->vm;
  vm.local<JniHooks>() = hooks;
  JavaThread& main = vm.boot();
  vm.threads().makeIdle(main, true);
  JniVm::of(vm).owned = owned.release();
  return JniEnvironment::of(main);
}

void nameForeignThread(JavaThread& thread, const JavaVMAttachArgs& arguments) {
  const std::string name =
      arguments.name != nullptr
          ? arguments.name
          : fmt::format("Thread-{}", callStatic<int32_t>(thread, "java/lang/Thread", "nextThreadNum", "()I"));
  if (const Handle group = JniEnvironment::of(thread).handle(arguments.group)) {
    requireInstance(thread, group, "java/lang/ThreadGroup");
    thread.vm.threads().createThreadObject(thread, name, group);
  } else {
    nameAttachedThread(thread, name.c_str());
  }
}

JavaThread* attachForeignThread(Vm& vm, const JavaVMAttachArgs* arguments, bool isDaemon) try {
  const JavaArithmeticScope arithmetic;
  const bool hasArguments = arguments != nullptr && isInvocationVersion(arguments->version);
  if (vm.isTerminating()) return nullptr;
  JavaThread& thread = vm.threads().attach(isDaemon);
  vm.threads().noteAttachedByJni(thread);
  if (completes(thread, [&] { nameForeignThread(thread, hasArguments ? *arguments : JavaVMAttachArgs{}); })) {
    vm.threads().makeIdle(thread, !isDaemon);
    return &thread;
  }
  thread.pendingException = Ref::Null;
  vm.threads().detach(thread);
  return nullptr;
} catch (const std::exception&) {
  // There is no memory for its stack.
  return nullptr;
}

template <bool kIsDaemon>
jint attachCurrentThread(JavaVM* javaVm, void** env, void* arguments) {
  *env = nullptr;
  return JniVm::of(javaVm).use(JNI_ERR, [&](Vm& vm) {
    JavaThread* thread = vm.threads().current();
    if (thread == nullptr)
      thread = attachForeignThread(vm, static_cast<JavaVMAttachArgs*>(arguments), kIsDaemon);
    if (thread == nullptr) return JNI_ERR;
    *env = static_cast<JNIEnv*>(&JniEnvironment::of(*thread));
    return JNI_OK;
  });
}

jint detachCurrentThread(JavaVM* javaVm) {
  return JniVm::of(javaVm).use(JNI_OK, [](Vm& vm) {
    JavaThread* thread = vm.threads().current();
    if (thread == nullptr) return JNI_OK;
    const bool isInJava = thread->topFrame != nullptr || thread->topActivation != nullptr;
    if (isInJava || thread->isInUse()) return JNI_ERR;
    // An exception that is still pending is reported as uncaught.
    JniEnvironment& env = JniEnvironment::of(*thread);
    env.enter([&] { thread->pendingException = env.takeException().ref(); });
    const JavaArithmeticScope arithmetic;
    vm.threads().detachIdle(*thread);
    return JNI_OK;
  });
}

jint currentEnvironment(JavaVM* javaVm, void** env, jint version) {
  *env = nullptr;
  return JniVm::of(javaVm).use(JNI_EDETACHED, [&](Vm& vm) {
    JavaThread* thread = vm.threads().current();
    if (thread == nullptr) return JNI_EDETACHED;
    if (!isSupportedJniVersion(version)) return JNI_EVERSION;
    *env = static_cast<JNIEnv*>(&JniEnvironment::of(*thread));
    return JNI_OK;
  });
}

jint destroyVm(JavaVM* javaVm) {
  JniVm& jniVm = JniVm::of(javaVm);
  const bool mayDestroy =
      jniVm.owned != nullptr && jniVm.use(JNI_ERR, [](Vm& /*vm*/) { return JNI_OK; }) == JNI_OK;
  if (!mayDestroy || detachCurrentThread(javaVm) != JNI_OK) return JNI_ERR;
  std::unique_ptr<JniVm::Owned> owned(jniVm.owned.exchange(nullptr));
  if (!owned) return JNI_ERR;
  Vm& vm = *owned->vm;
  const JavaArithmeticScope arithmetic;
  try {
    if (!vm.isTerminating()) vm.shutDown();
  } catch (const std::bad_alloc&) {
    // There is no stack for the thread that would run the hooks.
    vm.terminate();
  }
  jniVm.close();
  retireVm(std::move(owned));
  return JNI_OK;
}

}  // namespace

constinit const JNIInvokeInterface_ kJniInvocationFunctions{
    .DestroyJavaVM = destroyVm,
    .AttachCurrentThread = attachCurrentThread<false>,
    .DetachCurrentThread = detachCurrentThread,
    .GetEnv = currentEnvironment,
    .AttachCurrentThreadAsDaemon = attachCurrentThread<true>,
};

}  // namespace demi

// jni.h declares these three as exported C functions.

jint JNI_GetDefaultJavaVMInitArgs(void* args) {
  return demi::isInvocationVersion(static_cast<JavaVMInitArgs*>(args)->version) ? JNI_OK : JNI_EVERSION;
}

jint JNI_CreateJavaVM(JavaVM** pvm, void** penv, void* args) {
  *pvm = nullptr;
  *penv = nullptr;
  if (JNI_GetDefaultJavaVMInitArgs(args) != JNI_OK) return JNI_EVERSION;
  const auto& arguments = *static_cast<JavaVMInitArgs*>(args);
  const auto hooks = demi::JniHooks::in(arguments);
  try {
    demi::JniEnvironment& env = demi::createVm(arguments, hooks);
    *pvm = &demi::JniVm::of(env.thread.vm);
    *penv = static_cast<JNIEnv*>(&env);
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
