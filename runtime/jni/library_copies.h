#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/mutex.h"
#include "runtime/os/bare_library.h"

namespace demi {

// "awt" for "/lib/libawt.so", and "lcms2" for "liblcms2.so.2". Empty if it has another form.
std::string_view libraryNameIn(std::string_view path);

// One VM's copies of the JDK's JNI libraries.
//
// These libraries keep the JavaVM, classes and field IDs in globals, and the dynamic linker has only one set
// of globals for a process. So each VM maps the files for itself, as BareLibraries. Their code is still
// shared.
//
// A copy's import is the first of these: a stand-in (see stand_ins.h), an export of one of the VM's copies,
// or what the dynamic linker has. The system's libraries for fonts and colours are copied too, since they
// hold memory for the VM, and call back into it.
//
// Any thread may call the members, but only while it is blocked.
class LibraryCopies : Pinned {
 public:
  // Also frees what the copies have allocated. No thread may be in one.
  ~LibraryCopies();

  // Copies the library `name` in `folder`, and those that it needs, unless that has been done. Throws
  // std::runtime_error with the reason.
  const BareLibrary& open(const std::string& folder, std::string_view name);
  // What a copy of one of the JDK's plain libraries exports under that name, or nullptr.
  void* findInPlainLibraries(const char* symbol);
  // The same of any one copy.
  void* findIn(std::string_view name, const char* symbol);

 private:
  struct Copy {
    std::string name;
    std::unique_ptr<BareLibrary> library;
    std::vector<void*> sharedLibraries;  // the dynamic linker's handles of those that it needs
  };

  const BareLibrary* copyOf(std::string_view name) const;
  void mapInFolder(const std::string& folder, std::string_view name);
  void add(std::string_view name, std::unique_ptr<BareLibrary> library);
  void* openDependency(const BareLibrary& user, const std::string& file);
  void relocate(const Copy& copy) const;
  void* findImport(const char* symbol, const std::vector<void*>& sharedLibraries) const;

  Mutex mutex_;
  std::vector<Copy> copies_;  // each after those that it needs, unless they need it too
};

}  // namespace demi
