#pragma once

#include <array>

#include "core/model/class.h"
#include "core/model/loader.h"

namespace demi {

// Just enough of a class for code to be about it.
struct FakeClass : Pinned {
  explicit FakeClass(bool isPermanent = true) {
    group.isPermanent = isPermanent;
    type.group = &group;
    type.loader = &loader;
    for (Method& method : methods) method.holder = &type;
  }

  ClassGroup group;
  Loader loader;
  Class type{};
  std::array<Method, 3> methods{};
};

}  // namespace demi
