#include "runtime/jni/library_copies.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <stdexcept>

#include "core/base/split.h"
#include "runtime/jdk/libraries.h"
#include "runtime/jni/stand_ins.h"

namespace demi {
namespace {

constexpr std::string_view kCopiedSystemLibraries = "freetype harfbuzz lcms2";
// It keeps one error handler for the process, which calls into a VM. The others can be shared if need be.
constexpr std::string_view kUnshareableLibrary = "lcms2";

std::string pathOfOpenLibrary(void* library) {
  const link_map* entry = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&entry)) != 0) throw std::runtime_error(dlerror());
  return entry->l_name;
}

// nullptr if the dynamic linker's has to serve.
std::unique_ptr<BareLibrary> copySystemLibrary(std::string_view name, const std::string& path) try {
  auto library = std::make_unique<BareLibrary>(path);
  if (library->hasThreadLocals()) throw std::runtime_error("It has thread-local variables");
  return library;
} catch (const std::runtime_error& error) {
  if (name != kUnshareableLibrary) return nullptr;
  throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
}

bool isInLibraryWithVersions(const void* address) {
  Dl_info info;
  void* library = nullptr;
  if (dladdr1(address, &info, &library, RTLD_DL_LINKMAP) == 0) return false;
  for (const auto* entry = static_cast<const link_map*>(library)->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_VERDEF) return true;
  }
  return false;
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
  const size_t oldCount = copies_.size();
  const auto added = [&] { return std::span(copies_).subspan(oldCount); };
  // All are mapped before any is relocated, since many systems' FreeType and HarfBuzz need each other.
  try {
    mapInFolder(folder, name);
    for (const Copy& copy : added()) relocate(copy);
  } catch (...) {
    copies_.resize(oldCount);
    throw;
  }
  for (const Copy& copy : added()) registerCopy(*this, copy.name, *copy.library);
  for (const Copy& copy : added()) copy.library->runConstructors();
  return *copyOf(name);
}

void* LibraryCopies::findInPlainLibraries(const char* symbol) {
  const Lock lock(mutex_);
  for (const Copy& copy : copies_) {
    if (!isOneOf(copy.name, jdk::kPlainLibraries)) continue;
    if (void* address = copy.library->find(symbol)) return address;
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

void LibraryCopies::mapInFolder(const std::string& folder, std::string_view name) {
  if (copyOf(name) == nullptr)
    add(name, std::make_unique<BareLibrary>(fmt::format("{}/lib{}.so", folder, name)));
}

void LibraryCopies::add(std::string_view name, std::unique_ptr<BareLibrary> library) {
  const auto index = std::ssize(copies_);
  const BareLibrary& user = *copies_.emplace_back(std::string(name), std::move(library)).library;
  for (const std::string& file : user.dependencies()) {
    if (void* shared = openDependency(user, file)) copies_[index].sharedLibraries.push_back(shared);
  }
  std::rotate(copies_.begin() + index, copies_.begin() + index + 1, copies_.end());
}

// Returns the dynamic linker's handle, if it is a library of the system. That stays open for good.
void* LibraryCopies::openDependency(const BareLibrary& user, const std::string& file) {
  const std::string_view name = libraryNameIn(file);
  if (name == jdk::kHotSpotLibrary) return nullptr;
  if (name == jdk::kHelperLibrary || isOneOf(name, jdk::kPlainLibraries)) {
    mapInFolder(user.folder(), name);
    return nullptr;
  }
  if (isOneOf(name, jdk::kBuiltInLibraries))
    throw std::runtime_error(fmt::format("It needs {}, which Demi does not load", file));
  void* shared = dlopen(user.locate(file).c_str(), RTLD_LAZY);
  if (shared == nullptr) throw std::runtime_error(dlerror());
  if (isOneOf(name, kCopiedSystemLibraries) && copyOf(name) == nullptr) {
    if (auto library = copySystemLibrary(name, pathOfOpenLibrary(shared))) add(name, std::move(library));
  }
  return shared;
}

void LibraryCopies::relocate(const Copy& copy) const {
  copy.library->relocate([&](const char* symbol, bool isWeak) {
    void* address = findImport(symbol, copy.sharedLibraries);
    // Only libjava's natives use what it lacks, and nothing is ever bound to those.
    if (address == nullptr && !isWeak && copy.name != jdk::kHelperLibrary)
      throw std::runtime_error(fmt::format("undefined symbol: {}", symbol));
    return address;
  });
}

void* LibraryCopies::findImport(const char* symbol, const std::vector<void*>& sharedLibraries) const {
  if (void* standIn = findStandIn(symbol)) return standIn;
  // The process may have HotSpot's, or ones that abort.
  if (std::string_view(symbol).starts_with(jdk::kHotSpotFunctionPrefix)) return nullptr;
  for (const Copy& copy : copies_) {
    if (void* address = copy.library->find(symbol)) return address;
  }
  // The host's own definitions come first, as they do for the dynamic linker. But one with a version may be
  // of another release of the library that is needed, such as libjpeg 8 for libjpeg 6.2.
  void* global = dlsym(RTLD_DEFAULT, symbol);
  if (global != nullptr && !isInLibraryWithVersions(global)) return global;
  for (void* shared : sharedLibraries) {
    if (void* address = dlsym(shared, symbol)) return address;
  }
  return global;
}

}  // namespace demi
