#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/base/function_ref.h"
#include "core/base/pinned.h"

namespace demi {

// A shared library that is mapped without the dynamic linker. Nothing else in the process can see it, and
// each instance has its own globals. Its owner loads what it needs and says what its imports are. Its
// destructors never run, and it can use neither thread-local variables nor C++ exceptions.
//
// All members may throw std::runtime_error with the reason.
class BareLibrary : Pinned {
 public:
  // Gives the address of a symbol that the library lacks. It can do without a weak one.
  using Resolver = FunctionRef<void*(const char* name, bool isWeak)>;

  // Refuses a library that needs more than to have addresses stored in its data, such as one with IFUNCs.
  explicit BareLibrary(std::string path);

  std::string folder() const { return path_.substr(0, path_.rfind('/')); }
  // The libraries that it names.
  std::vector<std::string> dependencies() const;
  // What to give dlopen on its behalf: the path of `file` in its RUNPATH, or else `file` itself.
  std::string locate(const std::string& file) const;
  bool hasThreadLocals() const;

  // Once, before any of its code runs.
  void relocate(Resolver resolve) const;
  void runConstructors() const;

  // nullptr if it exports no such thing.
  void* find(const char* name) const;
  std::span<std::byte> image() const { return image_.bytes; }

 private:
  struct Mapping : Pinned {
    ~Mapping();
    std::span<std::byte> bytes;
  };

  void mapSegments(int descriptor);
  bool hasPlainRelocations() const;

  std::string path_;
  Mapping file_;
  Mapping image_;  // the segments, as far apart as the library wants them
};

}  // namespace demi
