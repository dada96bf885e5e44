#pragma once

#include <jni.h>

#include <atomic>
#include <memory>
#include <vector>

#include "core/base/function_ref.h"
#include "core/base/pinned.h"

// All that JNI makes process-wide: the function tables, the list of VMs, and who has loaded which library.
namespace demi {

class LogSink;
class Vm;

const JNINativeInterface_& jniFunctions();
extern const JNIInvokeInterface_ kJniInvocationFunctions;

// A JavaVM. Libraries keep the pointer and use it from their own threads, so it outlives its VM for good,
// and from then on answers with errors.
class JniVm : public JavaVM, Pinned {
 public:
  explicit JniVm(Vm& vm);

  static JniVm& of(Vm& vm);
  // The JDK's libraries take it for granted that GetEnv succeeds. So theirs is never closed, and goes with
  // them.
  static JniVm& forJdkLibraries(Vm& vm);
  static JniVm& of(JavaVM* vm) { return *static_cast<JniVm*>(vm); }
  // Those of this process that have not been destroyed, oldest first. But a library asks for one, and means
  // its own, so a VM that has called the caller comes before the rest.
  static std::vector<JavaVM*> alive();

  // Returns what `action` does, while the VM cannot be destroyed; or `otherwise` if it has been.
  jint use(jint otherwise, FunctionRef<jint(Vm&)> action);
  // Makes `use` fail from now on, and waits for those that are in it.
  void close();

  // What JNI_CreateJavaVM made. No other VM is DestroyJavaVM's to destroy.
  struct Owned {
    std::shared_ptr<LogSink> log;
    std::shared_ptr<Vm> vm;
  };
  std::atomic<Owned*> owned = nullptr;

 private:
  std::atomic<Vm*> vm_;
  std::atomic<uint32_t> users_ = 0;
  uint64_t serial_;
};

// Frees a VM that DestroyJavaVM has terminated. But a host that knows only HotSpot expects the JNIEnv of a
// daemon thread to stay harmless, and a native method may never return. So while such threads are left the VM
// is kept, until the process shows that it knows better, by making another VM or loading a library into one.
void retireVm(std::unique_ptr<JniVm::Owned> owned);
void freeRetiredVms();

// A library keeps references and IDs in its globals, so only one VM at a time may have it. `library` comes
// from dlopen, and is closed when it is given up, which destroying the VM also does. For one that is linked
// statically it is the address of its JNI_OnLoad. False if it is taken.
bool claimLibrary(Vm& vm, void* library, bool isStatic);
void giveUpLibrary(void* library);
// DestroyJavaVM leaves libraries open, as HotSpot does, since their threads, signal handlers and keys'
// destructors may outlast it. This gives up such a library, for another VM to open afresh. False if it is
// none.
bool giveUpIfLeftOpen(void* library);

}  // namespace demi
