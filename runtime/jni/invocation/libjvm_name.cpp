#include "runtime/jni/invocation/libjvm_name.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <string>

namespace demi {
namespace {

// With links followed. The library may have been opened by a relative path, from another working directory.
std::string folderOfThisLibrary() {
  Dl_info info{};
  void* library = nullptr;
  std::array<char, PATH_MAX> origin{};
  if (dladdr1(reinterpret_cast<void*>(answerAsLibjvm), &info, &library, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(library, RTLD_DI_ORIGIN, origin.data()) != 0) {
    return {};
  }
  const std::string_view name = info.dli_fname;
  std::string path = std::string(origin.data()).append("/").append(name.substr(name.rfind('/') + 1));
  if (realpath(path.c_str(), origin.data()) != nullptr) path = origin.data();
  return path.substr(0, path.rfind('/'));
}

}  // namespace

// What is opened here is never closed. Without the tiny library, one that does not need it still loads.
void answerAsLibjvm() {
  if (dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD) != nullptr) return;
  const std::string path = folderOfThisLibrary() + "/" DEMI_LIBJVM_FOLDER "/libjvm.so";
  dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
}

}  // namespace demi
