#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

#include "core/base/bits.h"
#include "core/base/function_ref.h"

namespace demi {

class Arena;

class BadImage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Reads the JDK's lib/modules in place, compressed or not. It holds no state but its view of the file, so
// any thread may use it. Whatever meets damage throws BadImage.
class JImage {
 public:
  struct Resource {
    std::string_view module;
    Bytes stored;
    size_t size;  // once it is expanded
    bool isCompressed;
  };

  // `file`, usually a MappedFile's bytes, must outlive the reader.
  explicit JImage(Bytes file);

  Bytes bytes() const { return file_; }

  // For "java/lang/String".
  std::optional<Resource> findClass(std::string_view name) const;
  // For "java.base" and "java/lang/String.class".
  std::optional<Resource> find(std::string_view module, std::string_view path) const;
  // For "java/lang"; empty if no module has anything in that package.
  std::string_view moduleOf(std::string_view package) const;

  // In no order. It leaves out each module-info.
  void forEachClass(FunctionRef<void(std::string_view name, const Resource&)> visit) const;

  // In place, unless the resource is compressed: then it is expanded into `arena`.
  Bytes contents(const Resource& resource, Arena& arena) const;

  // An entry of the image's string table.
  std::string_view stringAt(uint64_t offset) const;

 private:
  struct Location;

  std::optional<Resource> lookUp(std::string_view module, std::string_view path,
                                 std::string_view suffix) const;
  Location locationAt(uint32_t offset) const;

  Bytes file_;
  Bytes redirects_;
  Bytes offsets_;
  Bytes locations_;
  Bytes strings_;
  Bytes data_;
};

}  // namespace demi
