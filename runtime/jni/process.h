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

inline constexpr jint kJniVersion = JNI_VERSION_10;
bool isSupportedJniVersion(jint version);

const JNINativeInterface_& jniFunctions();
extern const JNIInvokeInterface_ kJniInvocationFunctions;

// A JavaVM. Libraries keep the pointer and use it from their own threads, so it outlives its VM for good,
// and from then on answers with errors.
class JniVm : public JavaVM, Pinned {
 public:
  explicit JniVm(Vm& vm);

  static JniVm& of(Vm& vm);
  static JniVm& of(JavaVM* vm) { return *static_cast<JniVm*>(vm); }
  // Those of this process that have not been destroyed, oldest first.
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

// A library keeps references and IDs in its globals, so only one VM at a time may have it. `library` comes
// from dlopen, and is closed when it is given up, which destroying the VM also does. False if it is taken.
bool claimLibrary(Vm& vm, void* library);
void giveUpLibrary(void* library);

}  // namespace demi
