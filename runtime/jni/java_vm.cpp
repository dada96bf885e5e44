// The functions of a JavaVM: attaching the host's threads to a VM, and destroying it.
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jni/functions.h"
#include "runtime/jni/process.h"
#include "runtime/jni/versions.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

std::string nextThreadName(JavaThread& thread) {
  if (thread.vm.jdk().isAtLeast(jdk::Version::Jdk21))
    return toUtf8(thread, call(thread, jdk::kThreadGenerateName));
  return fmt::format("Thread-{}", call(thread, jdk::kThreadNextThreadNum));
}

void nameForeignThread(JavaThread& thread, const JavaVMAttachArgs& arguments) {
  const std::string name = arguments.name != nullptr ? arguments.name : nextThreadName(thread);
  const Handle group = JniEnvironment::of(thread).handle(arguments.group);
  if (group) requireInstance(thread, group, jdk::kThreadGroup);
  thread.vm.threadProtocol().createThreadObject(thread, name, group);
}

JavaThread* attachForeignThread(Vm& vm, const JavaVMAttachArgs* arguments, bool isDaemon) try {
  const JavaArithmeticScope arithmetic;
  const bool hasArguments =
      arguments != nullptr && isInvocationVersion(arguments->version, vm.config().javaRelease);
  if (vm.isTerminating()) return nullptr;
  JavaThread& thread = vm.threads().attach(isDaemon);
  vm.safepoints().exemptFromHold(thread);
  if (completes(thread, [&] { nameForeignThread(thread, hasArguments ? *arguments : JavaVMAttachArgs{}); })) {
    vm.threads().makeIdle(thread, !isDaemon);
    return &thread;
  }
  thread.pendingException = Ref::Null;
  vm.threadProtocol().detach(thread);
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
    const bool isInJava = thread->stack.hasFrames();
    if (isInJava || thread->isInUse()) return JNI_ERR;
    // An exception that is still pending is reported as uncaught.
    JniEnvironment& env = JniEnvironment::of(*thread);
    env.enter([&] { thread->pendingException = env.takeException().ref(); });
    const JavaArithmeticScope arithmetic;
    vm.threadProtocol().detachIdle(*thread);
    return JNI_OK;
  });
}

jint currentEnvironment(JavaVM* javaVm, void** env, jint version) {
  *env = nullptr;
  return JniVm::of(javaVm).use(JNI_EDETACHED, [&](Vm& vm) {
    JavaThread* thread = vm.threads().current();
    if (thread == nullptr) return JNI_EDETACHED;
    if (!isSupportedJniVersion(version, vm.config().javaRelease)) return JNI_EVERSION;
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
