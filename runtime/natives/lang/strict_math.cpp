// StrictMath must match fdlibm to the bit, which no C library does. The JDK's libjava.so has it as stateless
// functions that ignore their JNIEnv, so they are borrowed at the first call. Nothing else comes from there.
// The dynamic linker would bring HotSpot's libjvm.so along, which JNI libraries would then take for their VM.
#include <memory>
#include <stdexcept>

#include "core/base/flags.h"
#include "core/model/published.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/os/bare_library.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr auto kFdlibmNames =
    std::to_array<std::string_view>({"sin", "cos", "tan", "asin", "acos", "atan", "log", "log10", "sinh",
                                     "cosh", "tanh", "expm1", "log1p", "atan2", "IEEEremainder"});

struct Fdlibm {
  Mutex mutex;
  std::unique_ptr<BareLibrary> library;
  std::array<Published<void*>, kFdlibmNames.size()> functions;
};

void* openFdlibm(JavaThread& thread, std::string_view name) {
  const std::string path = thread.vm.flags().JavaHome + "/lib/libjava.so";
  auto& fdlibm = thread.vm.local<Fdlibm>();
  std::string reason = "It lacks that function";
  try {
    // Relocating takes the dynamic linker's lock, which a thread that is loading a JNI library may hold.
    const BlockingScope blocking(thread);
    const Lock lock(fdlibm.mutex);
    if (!fdlibm.library) fdlibm.library = std::make_unique<BareLibrary>(path);
    if (void* function = fdlibm.library->find(fmt::format("Java_java_lang_StrictMath_{}", name)))
      return function;
  } catch (const std::runtime_error& error) {
    reason = error.what();
  }
  throwNew(thread, errors::kUnsatisfiedLink, "StrictMath.{} needs {}: {}", name, path, reason);
}

template <size_t kIndex, class... Doubles>
double callFdlibm(JavaThread& thread, Doubles... arguments) {
  Published<void*>& function = thread.vm.local<Fdlibm>().functions[kIndex];
  if (function.get() == nullptr) function.set(openFdlibm(thread, kFdlibmNames[kIndex]));
  using Signature = double (*)(void* environment, void* type, Doubles...);
  return reinterpret_cast<Signature>(function.get())(nullptr, nullptr, arguments...);
}

template <size_t kIndex>
constexpr NativeMethod fdlibmMethod() {
  constexpr std::string_view kName = kFdlibmNames[kIndex];
  if constexpr (kName == "atan2" || kName == "IEEEremainder") {
    constexpr double (*kFunction)(JavaThread&, double, double) = callFdlibm<kIndex>;
    return {kName, "(DD)D", kNative<kFunction>};
  } else {
    constexpr double (*kFunction)(JavaThread&, double) = callFdlibm<kIndex>;
    return {kName, "(D)D", kNative<kFunction>};
  }
}

double strictSquareRoot(JavaThread& /*thread*/, double x) { return __builtin_sqrt(x); }

constexpr auto kStrictMathMethods = []<size_t... kIndices>(std::index_sequence<kIndices...>) {
  return std::array{NativeMethod{"sqrt", "(D)D", kNative<strictSquareRoot>}, fdlibmMethod<kIndices>()...};
}(std::make_index_sequence<kFdlibmNames.size()>{});

}  // namespace

extern constinit const NativeClass kStrictMathNatives{"java/lang/StrictMath", kStrictMathMethods};

}  // namespace demi
