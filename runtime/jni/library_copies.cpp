#include "runtime/jni/library_copies.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include <stdexcept>

#include "core/base/split.h"
#include "runtime/jdk/libraries.h"
#include "runtime/jni/stand_ins.h"

namespace demi {
namespace {

constexpr std::string_view kCopiedSystemLibraries = "freetype harfbuzz lcms2";

// It stays open for good. `origin` is the folder of the library that needs it.
void* openSystemLibrary(const std::string& file, std::string_view searchPath, std::string_view origin) {
  std::string path = file;
  for (std::string_view folder : splitAll(searchPath, ':')) {
    const bool isRelative = skipPrefix(folder, "$ORIGIN");
    const std::string candidate = fmt::format("{}{}/{}", isRelative ? origin : "", folder, file);
    if (path == file && (isRelative || !folder.empty()) && access(candidate.c_str(), F_OK) == 0)
      path = candidate;
  }
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

std::string pathOfOpenLibrary(void* library) {
  const link_map* entry = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&entry)) != 0) throw std::runtime_error(dlerror());
  return entry->l_name;
}

}  // namespace

std::string_view libraryNameIn(std::string_view path) {
  std::string_view file = path.substr(path.rfind('/') + 1);
  return skipPrefix(file, "lib") && file.contains(".so") ? file.substr(0, file.find(".so")) : "";
}

LibraryCopies::~LibraryCopies() {
  if (!copies_.empty()) forgetCopiesOf(*this);
}

const BareLibrary& LibraryCopies::open(const std::string& folder, std::string_view name) {
  const Lock lock(mutex_);
  return openInFolder(folder, name);
}

void* LibraryCopies::findInPlainLibraries(const char* symbol) {
  const Lock lock(mutex_);
  for (const auto& [name, library] : copies_) {
    if (void* address = isOneOf(name, jdk::kPlainLibraries) ? library->find(symbol) : nullptr) return address;
  }
  return nullptr;
}

void* LibraryCopies::findIn(std::string_view name, const char* symbol) {
  const Lock lock(mutex_);
  const BareLibrary* library = copyOf(name);
  return library != nullptr ? library->find(symbol) : nullptr;
}

const BareLibrary* LibraryCopies::copyOf(std::string_view name) const {
  for (const Copy& copy : copies_) {
    if (copy.name == name) return copy.library.get();
  }
  return nullptr;
}

const BareLibrary& LibraryCopies::openInFolder(const std::string& folder, std::string_view name) {
  if (const BareLibrary* copy = copyOf(name)) return *copy;
  const std::string path = fmt::format("{}/lib{}.so", folder, name);
  return link(std::make_unique<BareLibrary>(path), path);
}

const BareLibrary& LibraryCopies::link(std::unique_ptr<BareLibrary> library, const std::string& path) {
  const std::string_view name = libraryNameIn(path);
  std::vector<void*> sharedLibraries;
  for (const std::string& file : library->dependencies()) {
    if (void* shared = openDependency(*library, path.substr(0, path.rfind('/')), file))
      sharedLibraries.push_back(shared);
  }
  library->relocate([&](const char* symbol, bool isWeak) {
    void* address = findImport(symbol, sharedLibraries);
    // Only libjava's natives use what it lacks, and nothing is ever bound to those.
    if (address == nullptr && !isWeak && name != jdk::kHelperLibrary)
      throw std::runtime_error(fmt::format("undefined symbol: {}", symbol));
    return address;
  });
  const BareLibrary& copy = *copies_.emplace_back(std::string(name), std::move(library)).library;
  registerCopy(*this, name, copy);
  copy.runConstructors();
  return copy;
}

// Returns the dynamic linker's handle, if it is a library of the system.
void* LibraryCopies::openDependency(const BareLibrary& user, const std::string& folder,
                                    const std::string& file) {
  const std::string_view name = libraryNameIn(file);
  if (name == jdk::kHotSpotLibrary) return nullptr;
  if (name == jdk::kHelperLibrary || isOneOf(name, jdk::kPlainLibraries)) {
    openInFolder(folder, name);
    return nullptr;
  }
  if (isOneOf(name, jdk::kBuiltInLibraries))
    throw std::runtime_error(fmt::format("It needs {}, which Demi does not load", file));
  void* shared = openSystemLibrary(file, user.searchPath(), folder);
  if (isOneOf(name, kCopiedSystemLibraries) && copyOf(name) == nullptr) {
    const std::string path = pathOfOpenLibrary(shared);
    auto library = std::make_unique<BareLibrary>(path);
    // A copy cannot use them. Some builds of libfontmanager have one too, but only for C++ exceptions.
    if (!library->hasThreadLocals()) link(std::move(library), path);
  }
  return shared;
}

void* LibraryCopies::findImport(const char* symbol, const std::vector<void*>& sharedLibraries) const {
  // The process may have HotSpot's, or ones that abort.
  if (std::string_view(symbol).starts_with(jdk::kHotSpotFunctionPrefix)) return nullptr;
  if (void* standIn = findStandIn(symbol)) return standIn;
  for (const Copy& copy : copies_) {
    if (void* address = copy.library->find(symbol)) return address;
  }
  // The host's own definitions come before its libraries', as they do for the dynamic linker.
  if (void* address = dlsym(RTLD_DEFAULT, symbol)) return address;
  for (void* shared : sharedLibraries) {
    if (void* address = dlsym(shared, symbol)) return address;
  }
  return nullptr;
}

}  // namespace demi
