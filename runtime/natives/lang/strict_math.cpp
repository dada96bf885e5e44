// StrictMath's natives, which run the JDK's own fdlibm. Since 21 they are Java code.
#include <dlfcn.h>

#include <memory>
#include <stdexcept>

#include "core/base/flags.h"
#include "runtime/natives/lang/fdlibm.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

void* openFdlibm(JavaThread& thread, std::string_view name) {
  const std::string path = thread.vm.flags().JavaHome + "/lib/libjava.so";
  Fdlibm& fdlibm = thread.vm.fdlibm();
  std::string reason = "It lacks that function";
  try {
    // Relocating takes the dynamic linker's lock, which a thread that is loading a JNI library may hold.
    const BlockingScope blocking(thread);
    const Lock lock(fdlibm.mutex);
    if (!fdlibm.library) {
      auto library = std::make_unique<BareLibrary>(path);
      // What the process lacks stays null, and is not for these functions.
      library->relocate([](const char* symbol, bool /*isWeak*/) { return dlsym(RTLD_DEFAULT, symbol); });
      fdlibm.library = std::move(library);
    }
    if (void* function = fdlibm.library->find(fmt::format("Java_java_lang_StrictMath_{}", name).c_str()))
      return function;
  } catch (const std::runtime_error& error) {
    reason = error.what();
  }
  throwNew(thread, errors::kUnsatisfiedLink, "StrictMath.{} needs {}: {}", name, path, reason);
}

template <size_t kIndex, class... Doubles>
double callFdlibm(JavaThread& thread, Doubles... arguments) {
  Published<void*>& function = thread.vm.fdlibm().functions[kIndex];
  if (function.get() == nullptr) function.set(openFdlibm(thread, Fdlibm::kNames[kIndex]));
  using Signature = double (*)(void* environment, void* type, Doubles...);
  return reinterpret_cast<Signature>(function.get())(nullptr, nullptr, arguments...);
}

double strictSquareRoot(JavaThread& /*thread*/, double x) { return __builtin_sqrt(x); }

}  // namespace

// The Java code finds the root bit by bit.
DEMI_REPLACEMENTS(StrictMath, "java/lang/StrictMath") = {
    {"sqrt", "(D)D", kNative<strictSquareRoot>, jdk::kSince21},
};

DEMI_NATIVES(StrictMath, "java/lang/StrictMath") = {
    {"sqrt", "(D)D", kNative<strictSquareRoot>, jdk::k17},
    {"sin", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("sin"), double>>, jdk::k17},
    {"cos", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("cos"), double>>, jdk::k17},
    {"tan", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("tan"), double>>, jdk::k17},
    {"asin", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("asin"), double>>, jdk::k17},
    {"acos", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("acos"), double>>, jdk::k17},
    {"atan", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("atan"), double>>, jdk::k17},
    {"log", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("log"), double>>, jdk::k17},
    {"log10", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("log10"), double>>, jdk::k17},
    {"sinh", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("sinh"), double>>, jdk::k17},
    {"cosh", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("cosh"), double>>, jdk::k17},
    {"tanh", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("tanh"), double>>, jdk::k17},
    {"expm1", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("expm1"), double>>, jdk::k17},
    {"log1p", "(D)D", kNative<callFdlibm<Fdlibm::indexOf("log1p"), double>>, jdk::k17},
    {"atan2", "(DD)D", kNative<callFdlibm<Fdlibm::indexOf("atan2"), double, double>>, jdk::k17},
    {"IEEEremainder", "(DD)D", kNative<callFdlibm<Fdlibm::indexOf("IEEEremainder"), double, double>>,
     jdk::k17},
};

}  // namespace demi
