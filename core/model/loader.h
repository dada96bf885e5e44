#pragma once

#include "core/model/class_group.h"

namespace demi {

// A class loader, as a space of names. It lives as long as its group.
struct Loader {
  ClassGroup* group = nullptr;
  const Ref* object = nullptr;  // among the group's roots; nullptr for the boot loader

  bool isBoot() const { return object == nullptr; }
};

}  // namespace demi
