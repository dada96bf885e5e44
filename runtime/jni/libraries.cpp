// The natives of jdk.internal.loader.NativeLibraries, behind System.load and System.loadLibrary.
#include <dlfcn.h>

#include "runtime/jni/environment.h"
#include "runtime/jni/process.h"
#include "runtime/natives/native.h"
#include "runtime/support/fields.h"
#include "runtime/support/strings.h"
#include "runtime/vm.h"
#include "runtime/vm_config.h"

namespace demi {
namespace {

// The JDK's libraries whose natives are Demi's own, so that there is nothing to load.
constexpr auto kBuiltInLibraries = std::to_array<std::string_view>(
    {"extnet", "java", "jimage", "management", "management_ext", "net", "nio", "prefs", "zip"});
// Java takes 0 for "not loaded".
constexpr int64_t kBuiltInHandle = 1;

Handle findBuiltInLibrary(JavaThread& thread, const Handle& fileName) {
  const std::string file = toUtf8(thread, fileName);
  for (const std::string_view name : kBuiltInLibraries) {
    if (file == fmt::format("lib{}.so", name)) return newString(thread, name);
  }
  return {};
}

void* openLibrary(JavaThread& thread, const std::string& path) {
  if (!thread.vm.config().grants.nativeLibraries) {
    throwNew(thread, errors::kUnsatisfiedLink, "{}: This VM lacks the grant DEMI_GRANT_NATIVE_LIBRARIES",
             path);
  }
  if (path.starts_with(thread.vm.flags().JavaHome + "/lib/")) {
    throwNew(thread, errors::kUnsatisfiedLink,
             "{}: Demi does not support this library of the JDK, which needs HotSpot", path);
  }
  void* library = nullptr;
  {
    const BlockingScope blocking(thread);
    library = dlopen(path.c_str(), RTLD_LAZY);
  }
  if (library == nullptr) throwNew(thread, errors::kUnsatisfiedLink, "{}: {}", path, std::string(dlerror()));
  if (!claimLibrary(thread.vm, library)) {
    dlclose(library);
    throwNew(thread, errors::kUnsatisfiedLink, "Native Library {} already loaded in another VM", path);
  }
  return library;
}

jint runOnLoad(JavaThread& thread, void* library) {
  jint version = JNI_VERSION_1_1;
  JavaVM* vm = &JniVm::of(thread.vm);
  NativeCallScope(JniEnvironment::of(thread)).run([&] {
    if (auto* hook = reinterpret_cast<decltype(&JNI_OnLoad)>(dlsym(library, "JNI_OnLoad")))
      version = hook(vm, nullptr);
  });
  return version;
}

void closeLibrary(JavaThread& thread, void* library) {
  const BlockingScope blocking(thread);
  giveUpLibrary(library);
}

bool loadNativeLibrary(JavaThread& thread, const Handle& record, const Handle& name, bool isBuiltIn,
                       bool isJni) {
  if (isBuiltIn) {
    setField(record, "handle", kBuiltInHandle);
    return true;
  }
  const std::string path = toUtf8(thread, name);
  void* library = openLibrary(thread, path);
  try {
    const jint version = isJni ? runOnLoad(thread, library) : JNI_VERSION_1_1;
    if (!isSupportedJniVersion(version)) {
      throwNew(thread, errors::kUnsatisfiedLink, "unsupported JNI version 0x{:08X} required by {}",
               static_cast<uint32_t>(version), path);
    }
    setField(record, "jniVersion", version);
  } catch (const PendingException&) {
    closeLibrary(thread, library);
    throw;
  }
  setField(record, "handle", library);
  return true;
}

// When the library's class loader has been collected.
void unloadNativeLibrary(JavaThread& thread, const Handle& /*name*/, bool isBuiltIn, bool isJni,
                         int64_t handle) {
  if (isBuiltIn) return;
  void* library = std::bit_cast<void*>(handle);
  JavaVM* vm = &JniVm::of(thread.vm);
  NativeCallScope(JniEnvironment::of(thread)).run([&] {
    auto* hook = reinterpret_cast<decltype(&JNI_OnUnload)>(dlsym(library, "JNI_OnUnload"));
    if (isJni && hook != nullptr) hook(vm, nullptr);
    giveUpLibrary(library);
  });
}

int64_t findLibraryEntry(JavaThread& thread, const Handle& record, const Handle& name) {
  const auto handle = getField<int64_t>(record, "handle");
  if (handle == kBuiltInHandle) return 0;
  const std::string symbol = toUtf8(thread, name);
  // The dynamic linker's lock may be held by a thread that is running some library's constructors.
  const BlockingScope blocking(thread);
  return std::bit_cast<int64_t>(dlsym(std::bit_cast<void*>(handle), symbol.c_str()));
}

constexpr auto kNativeLibrariesMethods = std::to_array<NativeMethod>({
    {"findBuiltinLib", "(Ljava/lang/String;)Ljava/lang/String;", kNative<findBuiltInLibrary>},
    {"load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZZ)Z",
     kNative<loadNativeLibrary>},
    // The first updates of 17 have one parameter less.
    {"load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZ)Z",
     kNative<loadNativeLibrary>},
    {"unload", "(Ljava/lang/String;ZZJ)V", kNative<unloadNativeLibrary>},
    {"findEntry0", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;)J",
     kNative<findLibraryEntry>},
});

}  // namespace

extern constinit const NativeClass kNativeLibrariesNatives{"jdk/internal/loader/NativeLibraries",
                                                           kNativeLibrariesMethods};

}  // namespace demi
