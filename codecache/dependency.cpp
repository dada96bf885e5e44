#include "codecache/dependency.h"

#include "core/base/check.h"
#include "core/model/class.h"

namespace demi {

Dependency Dependency::notOverridden(Method& method) {
  return {.kind = Kind::NotOverridden, .type = method.holder, .method = &method};
}

bool Dependency::holds() const {
  switch (kind) {
    case Kind::NotOverridden: return !method->isOverridden.get();
    case Kind::NoSubclasses: return type->firstSubclass.get() == nullptr;
    case Kind::SoleImplementor: return !type->hasManyImplementors.get();
    case Kind::NoFinalizers: return !type->hasFinalizableSubclass.get();
  }
  DEMI_UNREACHABLE("unknown dependency");
}

}  // namespace demi
