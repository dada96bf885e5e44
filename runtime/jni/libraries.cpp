// The natives of jdk.internal.loader that open libraries, behind System.load, System.loadLibrary and
// SymbolLookup.
#include "runtime/jdk/libraries.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <cfenv>

#include "core/base/split.h"
#include "core/classfile/modified_utf8.h"
#include "core/model/method.h"
#include "runtime/jdk/foreign.h"
#include "runtime/jni/environment.h"
#include "runtime/jni/jdk_libraries.h"
#include "runtime/jni/library_copies.h"
#include "runtime/jni/library_handles.h"
#include "runtime/jni/process.h"
#include "runtime/jni/versions.h"
#include "runtime/natives/native.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/canonical_path.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

bool isBuiltInLibrary(std::string_view name) { return isOneOf(name, jdk::kBuiltInLibraries); }

// The dynamic linker's lock may be held by a thread that is running some library's constructors.
void* findSymbol(JavaThread& thread, void* library, const std::string& symbol) {
  const BlockingScope blocking(thread);
  return dlsym(library, symbol.c_str());
}

// The host, and the libraries that it has made global. Closing it does nothing.
void* wholeProcess(JavaThread& thread) {
  const BlockingScope blocking(thread);
  return dlopen(nullptr, RTLD_LAZY);
}

// A library L is linked statically if the process has this function.
void* findStaticOnLoad(JavaThread& thread, std::string_view name) {
  return findSymbol(thread, wholeProcess(thread), fmt::format("JNI_OnLoad_{}", name));
}

// The class library tells only the file's name. If it is searching its folders, the JDK's comes first.
// Otherwise System.load was given a path, and the file is the user's own, whatever it is called.
bool isSearchingForLibrary(JavaThread& thread) {
  constexpr int kSearchDepth = 3;
  int depth = 0;
  bool isSearching = false;
  walkStack(thread, [&](const JavaFrame& frame) {
    isSearching = jdk::kNativeLibrariesFindFromPaths.matches(*frame.method);
    return ++depth < kSearchDepth;
  });
  return isSearching;
}

Handle findBuiltInLibrary(JavaThread& thread, const Handle& fileName) {
  const std::string file = toSystemName(thread, fileName).value_or("");
  const std::string_view name = libraryNameIn(file);
  const bool isFound = isBuiltInLibrary(name) ? isSearchingForLibrary(thread)
                                              : thread.vm.config().grants.nativeLibraries &&
                                                    findStaticOnLoad(thread, name) != nullptr;
  return isFound ? newStringFromUtf8(thread, name) : Handle();
}

// A library's constructors may ask for the VM, and may change the floating-point mode, as -ffast-math's do.
void* openSharedObject(JavaThread& thread, const std::string& path) {
  JniVm::of(thread.vm);
  const BlockingScope blocking(thread);
  std::fenv_t mode;
  std::fegetenv(&mode);
  freeRetiredVms();
  if (const auto prepare = thread.vm.config().beforeOpeningLibrary) prepare();
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  if (library != nullptr && giveUpIfLeftOpen(library)) {
    dlclose(library);
    library = dlopen(path.c_str(), RTLD_LAZY);
  }
  std::fesetenv(&mode);
  return library;
}

[[noreturn]] void throwLibraryTaken(JavaThread& thread, const std::string& name) {
  throwNew(thread, errors::kUnsatisfiedLink, "Native Library {} already loaded in another VM", name);
}

// A library that the VM has claimed.
struct JniLibrary {
  void* claim;
  void* symbols;       // for dlsym
  std::string suffix;  // of its JNI_OnLoad and JNI_OnUnload
};

JniLibrary openLibrary(JavaThread& thread, const std::string& path) {
  if (!thread.vm.config().grants.nativeLibraries) throwWithoutLibraryGrant(thread, path);
  void* library = openSharedObject(thread, path);
  if (library == nullptr)
    throwNew(thread, errors::kUnsatisfiedLink, "{}: {}", path, toModifiedUtf8(std::string_view(dlerror())));
  if (!claimLibrary(thread.vm, library, false)) {
    dlclose(library);
    throwLibraryTaken(thread, path);
  }
  return {.claim = library, .symbols = library};
}

JniLibrary staticLibrary(JavaThread& thread, const std::string& name) {
  return {.claim = findStaticOnLoad(thread, name), .symbols = wholeProcess(thread), .suffix = "_" + name};
}

JniLibrary openStaticLibrary(JavaThread& thread, const std::string& name) {
  {
    const BlockingScope blocking(thread);
    freeRetiredVms();
  }
  JniLibrary library = staticLibrary(thread, name);
  if (!claimLibrary(thread.vm, library.claim, true)) throwLibraryTaken(thread, name);
  return library;
}

jint runOnLoad(JavaThread& thread, const JniLibrary& library) {
  jint version = JNI_VERSION_1_1;
  JavaVM* vm = &JniVm::of(thread.vm);
  void* hook = findSymbol(thread, library.symbols, "JNI_OnLoad" + library.suffix);
  if (hook == nullptr) return version;
  NativeCallScope(JniEnvironment::of(thread)).run([&] {
    version = reinterpret_cast<decltype(&JNI_OnLoad)>(hook)(vm, nullptr);
  });
  return version;
}

void closeLibrary(JavaThread& thread, const JniLibrary& library) {
  const BlockingScope blocking(thread);
  giveUpLibrary(library.claim);
}

// `path` is canonical. In a folder that `demi --make-jdk` has made, lib/ holds links to another JDK's.
bool isInJdk(JavaThread& thread, const std::string& path) {
  const std::string folder = thread.vm.flags().JavaHome + "/lib/";
  const std::string modules = canonicalPathOf(folder + "modules").text;
  return path.starts_with(folder) || path.starts_with(modules.substr(0, modules.rfind('/') + 1));
}

// Returns its handle.
int64_t loadFileOfJdk(JavaThread& thread, const std::string& path) {
  const std::string_view name = libraryNameIn(path);
  if (isBuiltInLibrary(name)) return kBuiltInHandle;
  if (name == jdk::kDefaultLookupLibrary) return kDefaultLookupHandle;
  if (!isOneOf(name, jdk::kPlainLibraries)) {
    throwNew(thread, errors::kUnsatisfiedLink,
             "{}: Demi does not support this library of the JDK, which needs HotSpot, a screen or a signal "
             "handler",
             path);
  }
  loadJdkLibrary(thread, name, path);
  return kPlainLibraryHandle;
}

// `isLinkedIn` says that findBuiltInLibrary has given the name. Otherwise it is a canonical path.
bool loadNativeLibrary(JavaThread& thread, const Handle& record, const Handle& nameOrPath, bool isLinkedIn,
                       bool isJni, bool /*throwsIfItFails*/) {
  const std::string name = toUtf8(thread, nameOrPath);
  if (isLinkedIn ? isBuiltInLibrary(name) : isInJdk(thread, name)) {
    setField(record, jdk::kNativeLibraryHandle, isLinkedIn ? kBuiltInHandle : loadFileOfJdk(thread, name));
    return true;
  }
  const JniLibrary library = isLinkedIn ? openStaticLibrary(thread, name) : openLibrary(thread, name);
  try {
    const jint version = isJni ? runOnLoad(thread, library) : JNI_VERSION_10;
    if (!isSupportedJniVersion(version, thread.vm.config().javaRelease) ||
        (isLinkedIn && version < JNI_VERSION_1_8)) {
      throwNew(thread, errors::kUnsatisfiedLink, "unsupported JNI version 0x{:08X} required by {}",
               static_cast<uint32_t>(version), name);
    }
    setField(record, jdk::kNativeLibraryJniVersion, version);
  } catch (...) {
    closeLibrary(thread, library);
    throw;
  }
  setField(record, jdk::kNativeLibraryHandle, library.symbols);
  return true;
}

// For the first updates of 17, whose `load` lacks the last parameter.
bool loadOrThrow(JavaThread& thread, const Handle& record, const Handle& nameOrPath, bool isLinkedIn,
                 bool isJni) {
  return loadNativeLibrary(thread, record, nameOrPath, isLinkedIn, isJni, true);
}

// Since 21, only JNI libraries come this way.
bool loadJniLibrary(JavaThread& thread, const Handle& record, const Handle& nameOrPath, bool isLinkedIn,
                    bool throwsIfItFails) {
  return loadNativeLibrary(thread, record, nameOrPath, isLinkedIn, true, throwsIfItFails);
}

// When the library's class loader has been collected.
void unloadNativeLibrary(JavaThread& thread, const Handle& name, bool isLinkedIn, bool isJni,
                         int64_t handle) {
  if (handle == kBuiltInHandle || handle == kPlainLibraryHandle || handle == kDefaultLookupHandle) return;
  void* opened = std::bit_cast<void*>(handle);
  const JniLibrary library = isLinkedIn ? staticLibrary(thread, toUtf8(thread, name))
                                        : JniLibrary{.claim = opened, .symbols = opened};
  void* hook = isJni ? findSymbol(thread, library.symbols, "JNI_OnUnload" + library.suffix) : nullptr;
  JavaVM* vm = &JniVm::of(thread.vm);
  NativeCallScope(JniEnvironment::of(thread)).run([&] {
    if (hook != nullptr) reinterpret_cast<decltype(&JNI_OnUnload)>(hook)(vm, nullptr);
    giveUpLibrary(library.claim);
  });
}

void unloadJniLibrary(JavaThread& thread, const Handle& name, bool isLinkedIn, int64_t handle) {
  unloadNativeLibrary(thread, name, isLinkedIn, true, handle);
}

// Of the definitions that a symbol has, this gives the one that C code uses. So with a preloaded allocator,
// `free` can take what `strdup` returns.
void* findInLibrariesOfC(JavaThread& thread, const std::string& symbol) {
  if (!thread.vm.config().grants.nativeLibraries) throwWithoutLibraryGrant(thread, symbol);
  const BlockingScope blocking(thread);
  // Each leads on to libc. They stay open.
  for (const char* name : {LIBM_SO, LIBDL_SO}) {
    void* library = dlopen(name, RTLD_LAZY);
    void* own = library != nullptr ? dlsym(library, symbol.c_str()) : nullptr;
    if (own == nullptr) continue;
    void* used = dlsym(RTLD_DEFAULT, symbol.c_str());
    return used != nullptr ? used : own;
  }
  return nullptr;
}

// For SymbolLookup. Such a library knows nothing of the VM, so any number of VMs may have it, and only
// closing its arena closes it.
bool openRawLibrary(JavaThread& thread, const Handle& record, const Handle& name) {
  const std::optional<std::string> path = toSystemName(thread, name);
  if (!path) return false;
  int64_t handle = kDefaultLookupHandle;
  if (libraryNameIn(*path) != jdk::kDefaultLookupLibrary || !isInJdk(thread, *path)) {
    if (!thread.vm.config().grants.nativeLibraries) throwWithoutLibraryGrant(thread, toUtf8(thread, name));
    handle = std::bit_cast<int64_t>(openSharedObject(thread, *path));
  }
  setField(record, jdk::kRawNativeLibraryHandle, handle);
  return handle != 0;
}

void closeRawLibrary(JavaThread& thread, BareRef /*name*/, int64_t handle) {
  const BlockingScope blocking(thread);
  if (handle != kDefaultLookupHandle) dlclose(std::bit_cast<void*>(handle));
}

int64_t findLibraryEntry(JavaThread& thread, int64_t handle, const Handle& name) {
  if (handle == kBuiltInHandle) return 0;
  // A symbol has no limit on its length, but the system would see only the part before a NUL.
  const std::string symbol = toUtf8(thread, name);
  if (symbol.contains('\0')) return 0;
  if (handle == kPlainLibraryHandle) return std::bit_cast<int64_t>(findInJdkLibraries(thread, symbol));
  if (handle == kDefaultLookupHandle) return std::bit_cast<int64_t>(findInLibrariesOfC(thread, symbol));
  return std::bit_cast<int64_t>(findSymbol(thread, std::bit_cast<void*>(handle), symbol));
}

int64_t findEntryOfRecord(JavaThread& thread, const Handle& record, const Handle& name) {
  return findLibraryEntry(thread, getField(record, jdk::kNativeLibraryHandle), name);
}

}  // namespace

DEMI_NATIVES(NativeLibraries, "jdk/internal/loader/NativeLibraries") = {
    {"findBuiltinLib", "(Ljava/lang/String;)Ljava/lang/String;", kNative<findBuiltInLibrary>},
    {"load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZZ)Z",
     kNative<loadNativeLibrary>, jdk::k17 | jdk::kOptional},
    {"load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZ)Z",
     kNative<loadOrThrow>, jdk::k17 | jdk::kOptional},
    {"load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZ)Z",
     kNative<loadJniLibrary>, jdk::kSince21},
    {"unload", "(Ljava/lang/String;ZZJ)V", kNative<unloadNativeLibrary>, jdk::k17},
    {"unload", "(Ljava/lang/String;ZJ)V", kNative<unloadJniLibrary>, jdk::kSince21},
    {"findEntry0", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;)J",
     kNative<findEntryOfRecord>, jdk::k17},
};

DEMI_NATIVES(RawNativeLibraries, "jdk/internal/loader/RawNativeLibraries") = {
    {"load0", "(Ljdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl;Ljava/lang/String;)Z",
     kNative<openRawLibrary>, jdk::kSince21},
    {"unload0", "(Ljava/lang/String;J)V", kNative<closeRawLibrary>, jdk::kSince21},
};

DEMI_NATIVES(NativeLibrary, "jdk/internal/loader/NativeLibrary") = {
    {"findEntry0", "(JLjava/lang/String;)J", kNative<findLibraryEntry>, jdk::kSince21},
};

}  // namespace demi
