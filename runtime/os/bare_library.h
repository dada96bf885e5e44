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

  explicit BareLibrary(const std::string& path);

  // The libraries that it names, and the folders, between colons, where it wants them looked for first.
  std::vector<std::string> dependencies() const;
  std::string searchPath() const;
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

  Mapping file_;
  Mapping image_;  // the segments, as far apart as the library wants them
};

}  // namespace demi
