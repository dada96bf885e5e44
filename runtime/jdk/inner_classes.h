#pragma once

#include <optional>

#include "core/base/function_ref.h"
#include "core/model/class.h"

namespace demi {

// An entry of the InnerClasses attribute. An index is 0 where there is nothing to name.
struct InnerClass {
  uint16_t inner;
  uint16_t outer;
  uint16_t name;
  uint16_t access;
};

std::optional<InnerClass> findInnerClass(const Class& type, FunctionRef<bool(const InnerClass&)> matches);
std::optional<InnerClass> ownInnerClassEntry(const Class& type);

// What Class.getModifiers returns. For a nested class, only that attribute has them.
int32_t modifiersOfClass(const Class& type);

}  // namespace demi
