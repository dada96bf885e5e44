#include "core/classfile/attributes.h"

namespace demi {

std::optional<Bytes> Attributes::find(const ConstantPool& pool, std::string_view name) const {
  std::optional<Bytes> found;
  forEach(pool, [&](std::string_view candidate, Bytes contents) {
    if (!found && candidate == name) found = contents;
  });
  return found;
}

}  // namespace demi
