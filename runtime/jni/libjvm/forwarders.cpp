// The tiny library that answers to the name libjvm.so, and whose three functions call libdemi.so's.
//
// A JNI library that was linked with -ljvm asks the dynamic linker for "libjvm.so", and gets whatever is
// loaded under that name already, before any folder is searched. The launcher has that name itself.
// libdemi.so has its own, so it opens this library first.
//
// It is also lib/server/libjvm.so in a folder that `demi --make-jdk` has made. There a host opens it, and it
// opens libdemi.so. It uses only the C library, so that it adds nothing else to the host's global names.
#include <dlfcn.h>
#include <jni.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

namespace demi {
namespace {

using PathText = std::array<char, PATH_MAX + 64>;

struct ForwardingTarget {
  decltype(&JNI_GetDefaultJavaVMInitArgs) getDefaultArguments;
  decltype(&JNI_CreateJavaVM) create;
  decltype(&JNI_GetCreatedJavaVMs) getCreated;
  PathText homeOption;  // empty unless this is a JDK's lib/server/libjvm.so
  PathText failure;     // why the functions are null
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): set once, as the library is loaded
constinit ForwardingTarget target{};

// A process has one Demi: the launcher, or a libdemi.so that is loaded already, or else the one in `folder`.
void* openDemi(const char* folder) {
  void* program = dlopen(nullptr, RTLD_LAZY);
  if (dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD) == program) return program;
  if (void* loaded = dlopen(DEMI_LIBRARY_NAME, RTLD_LAZY | RTLD_NOLOAD)) return loaded;
  PathText path{};
  std::snprintf(path.data(), path.size(), "%.*s/" DEMI_LIBRARY_NAME, PATH_MAX, folder);
  return dlopen(path.data(), RTLD_LAZY);
}

template <class Function>
void findFunction(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
}

// It cannot wait for the first call, since the path that the host gave may be relative.
[[gnu::constructor]] void findTarget() {
  Dl_info self{};
  PathText folder{};
  if (dladdr(&target, &self) != 0 && realpath(self.dli_fname, folder.data()) != nullptr)
    *std::strrchr(folder.data(), '/') = '\0';

  constexpr std::string_view kInJdk = "/lib/server";
  if (const std::string_view text = folder.data(); text.ends_with(kInJdk)) {
    std::snprintf(target.homeOption.data(), target.homeOption.size(), "-XX:JavaHome=%.*s",
                  static_cast<int>(text.size() - kInJdk.size()), folder.data());
  }
  void* library = openDemi(folder.data());
  if (library == nullptr) {
    std::snprintf(target.failure.data(), target.failure.size(), "%s", dlerror());
    return;
  }
  findFunction(library, "JNI_GetDefaultJavaVMInitArgs", target.getDefaultArguments);
  findFunction(library, "JNI_CreateJavaVM", target.create);
  findFunction(library, "JNI_GetCreatedJavaVMs", target.getCreated);
}

jint reportMissingDemi() {
  std::fprintf(stderr, "Error: libjvm.so could not load Demi: %s\n", target.failure.data());
  return JNI_ERR;
}

// The home goes first, so that the host's own options override it.
jint createInHome(JavaVM** vm, void** environment, JavaVMInitArgs arguments) {
  const jint given = std::max(arguments.nOptions, 0);
  const auto release = [](JavaVMOption* block) { std::free(block); };
  const std::unique_ptr<JavaVMOption, decltype(release)> options(
      static_cast<JavaVMOption*>(std::calloc(given + size_t{1}, sizeof(JavaVMOption))));
  if (!options) return JNI_ENOMEM;
  options->optionString = target.homeOption.data();
  std::copy_n(arguments.options, given, options.get() + 1);
  arguments.options = options.get();
  arguments.nOptions = given + 1;
  return target.create(vm, environment, &arguments);
}

}  // namespace
}  // namespace demi

using demi::target;

jint JNI_GetDefaultJavaVMInitArgs(void* args) {
  return target.getDefaultArguments != nullptr ? target.getDefaultArguments(args) : demi::reportMissingDemi();
}

jint JNI_CreateJavaVM(JavaVM** pvm, void** penv, void* args) {
  if (target.create == nullptr) return demi::reportMissingDemi();
  // The arguments of a version that is refused have another layout.
  if (target.homeOption.front() == '\0' || target.getDefaultArguments(args) != JNI_OK)
    return target.create(pvm, penv, args);
  return demi::createInHome(pvm, penv, *static_cast<JavaVMInitArgs*>(args));
}

jint JNI_GetCreatedJavaVMs(JavaVM** buffer, jsize capacity, jsize* count) {
  return target.getCreated != nullptr ? target.getCreated(buffer, capacity, count)
                                      : demi::reportMissingDemi();
}
