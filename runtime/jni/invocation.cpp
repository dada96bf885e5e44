// JNI's invocation interface: creating and destroying VMs, and attaching the host's threads to them.
#include <algorithm>
#include <cstdio>

#include "runtime/boot.h"
#include "runtime/jni/environment.h"
#include "runtime/jni/process.h"
#include "runtime/options/java_home.h"
#include "runtime/options/log_outputs.h"
#include "runtime/options/vm_options.h"
#include "runtime/support/calls.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/vm.h"

namespace demi {
namespace {

// The first version had other structures for its arguments.
bool isInvocationVersion(jint version) {
  return version != JNI_VERSION_1_1 && isSupportedJniVersion(version);
}

// Whether the last option is one that JNI lets a host ask to have ignored.
bool endsInForeignOption(std::span<const std::string> options) {
  if (!options.back().starts_with("-X") && !options.back().starts_with('_')) return false;
  try {
    parseVmOptions(options);
    return false;
  } catch (const BadOption& error) {
    return std::string_view(error.what()).starts_with("Unrecognized");
  }
}

VmOptions readInitArguments(const JavaVMInitArgs& arguments) {
  std::vector<std::string> texts;
  void (*onExit)(jint) = nullptr;
  for (const JavaVMOption& option : std::span(arguments.options, std::max(arguments.nOptions, 0))) {
    const std::string_view text = option.optionString;
    if (text == "exit") onExit = reinterpret_cast<void (*)(jint)>(option.extraInfo);
    if (text == "exit" || text == "abort" || text == "vfprintf") continue;
    texts.emplace_back(text);
    if (arguments.ignoreUnrecognized != JNI_FALSE && endsInForeignOption(texts)) texts.pop_back();
  }
  VmOptions options = parseVmOptions(texts);
  options.config.onExit = onExit;
  return options;
}

JniEnvironment& createVm(const JavaVMInitArgs& arguments) {
  const JavaArithmeticScope arithmetic;
  VmOptions options = readInitArguments(arguments);
  for (const std::string& warning : options.warnings)
    std::fprintf(stderr, "Demi warning: %s\n", warning.c_str());
  auto owned = std::make_unique<JniVm::Owned>(std::make_shared<LogOutputs>(options.logging));
  options.config.log = owned->log.get();
  options.config.flags.JavaHome = findJavaHome(options.config.flags.JavaHome);
  owned->vm = std::make_shared<Vm>(std::move(options.config));
  Vm& vm = *owned->vm;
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
    thread.vm.threads().createThreadObject(thread, name, group);
  } else {
    nameAttachedThread(thread, name.c_str());
  }
}

JavaThread* attachForeignThread(Vm& vm, const JavaVMAttachArgs* arguments, bool isDaemon) try {
  const JavaArithmeticScope arithmetic;
  const bool hasArguments = arguments != nullptr && isInvocationVersion(arguments->version);
  JavaThread& thread = vm.threads().attach(isDaemon);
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
  const std::unique_ptr<JniVm::Owned> owned(jniVm.owned.exchange(nullptr));
  if (!owned) return JNI_ERR;
  Vm& vm = *owned->vm;
  const JavaArithmeticScope arithmetic;
  if (!vm.isTerminating()) vm.shutDown();
  jniVm.close();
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
  try {
    demi::JniEnvironment& env = demi::createVm(*static_cast<JavaVMInitArgs*>(args));
    *pvm = &demi::JniVm::of(env.thread.vm);
    *penv = static_cast<JNIEnv*>(&env);
    return JNI_OK;
  } catch (const demi::BadOption& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return JNI_EINVAL;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "Error occurred during initialization of VM\n%s\n", error.what());
    return JNI_ERR;
  }
}

jint JNI_GetCreatedJavaVMs(JavaVM** buffer, jsize capacity, jsize* count) {
  const std::vector<JavaVM*> vms = demi::JniVm::alive();
  const auto total = static_cast<jsize>(vms.size());
  std::copy_n(vms.begin(), std::clamp(capacity, 0, total), buffer);
  if (count != nullptr) *count = total;
  return JNI_OK;
}
