#include "runtime/jni/jdk_libraries.h"

#include <algorithm>

#include "core/base/split.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/jdk/libraries.h"
#include "runtime/jni/environment.h"
#include "runtime/jni/jni_state.h"
#include "runtime/jni/process.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Returns the library whose JNI_OnLoad is to run. That of libawt would look for a toolkit beside itself, and
// abort the process at any exception, so its work is done here.
const BareLibrary& copyJdkLibrary(Vm& vm, std::string_view name, const std::string& folder) {
  LibraryCopies& copies = vm.jni().jdkLibraries;
  const BareLibrary& library = copies.open(folder, name);
  if (name != jdk::kAwtLibrary) return library;
  if (void* global = library.find(jdk::kAwtJavaVmGlobal))
    *static_cast<JavaVM**>(global) = &JniVm::forJdkLibraries(vm);
  return copies.open(folder, jdk::kAwtToolkitLibrary);
}

void lookUpNoFields() {}

}  // namespace

void loadJdkLibrary(JavaThread& thread, std::string_view name, const std::string& path) {
  if (!thread.vm.config().grants.nativeLibraries) {
    if (isOneOf(name, jdk::kLibrariesLoadedInAdvance)) return;
    throwWithoutLibraryGrant(thread, path);
  }
  void* onLoad = nullptr;
  void* setEncoding = nullptr;
  try {
    const BlockingScope blocking(thread);
    onLoad = copyJdkLibrary(thread.vm, name, path.substr(0, path.rfind('/'))).find("JNI_OnLoad");
    setEncoding = thread.vm.jni().jdkLibraries.findIn(jdk::kHelperLibrary, jdk::kEncodingSetter);
  } catch (const std::runtime_error& error) {
    throwNew(thread, errors::kUnsatisfiedLink, "{}: {}", path,
             toModifiedUtf8(std::string_view(error.what())));
  }
  JniEnvironment& env = JniEnvironment::of(thread);
  JavaVM* vm = &JniVm::forJdkLibraries(thread.vm);
  NativeCallScope(env).run([&] {
    if (setEncoding != nullptr) reinterpret_cast<void (*)(JNIEnv*, const char*)>(setEncoding)(&env, "UTF-8");
    if (onLoad != nullptr && !env.hasException())
      reinterpret_cast<decltype(&JNI_OnLoad)>(onLoad)(vm, nullptr);
  });
}

void* findInJdkLibraries(JavaThread& thread, const std::string& symbol) {
  if (thread.vm.config().grants.nativeLibraries) {
    const BlockingScope blocking(thread);
    return thread.vm.jni().jdkLibraries.findInPlainLibraries(symbol.c_str());
  }
  const auto isPrefix = [&](std::string_view prefix) { return symbol.starts_with(prefix); };
  if (std::ranges::none_of(splitAll(jdk::kAwtSymbolPrefixes, ' '), isPrefix)) return nullptr;
  if (!symbol.ends_with(jdk::kFieldLookUpSymbolSuffix)) throwWithoutLibraryGrant(thread, symbol);
  return reinterpret_cast<void*>(lookUpNoFields);
}

void throwWithoutLibraryGrant(JavaThread& thread, std::string_view subject) {
  throwNew(thread, errors::kUnsatisfiedLink, "{}: This VM lacks the grant DEMI_GRANT_NATIVE_LIBRARIES",
           subject);
}

}  // namespace demi
