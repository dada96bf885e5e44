#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "core/base/pinned.h"

namespace demi {

// A shared library that is mapped and relocated without the dynamic linker, for the sake of a few functions
// that need nothing but the C library. The libraries that it names are not loaded, its constructors do not
// run, and nothing else in the process can see it.
class BareLibrary : Pinned {
 public:
  // Throws std::runtime_error with the reason.
  explicit BareLibrary(const std::string& path);

  // nullptr if it exports no such thing.
  void* find(std::string_view name) const;

 private:
  struct Mapping : Pinned {
    ~Mapping();
    std::span<std::byte> bytes;
  };

  void mapSegments(int descriptor);
  void relocate() const;

  Mapping file_;
  Mapping image_;  // the segments, as far apart as the library wants them
};

}  // namespace demi
