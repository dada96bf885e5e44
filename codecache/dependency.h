#pragma once

#include <cstdint>

namespace demi {

struct Class;
struct Method;

// Something about the class hierarchy that compiled code assumes, and that loading a class can make false.
struct Dependency {
  enum class Kind : uint8_t {
    NotOverridden,    // `method` has no overrider
    NoSubclasses,     // `type` has no subclass
    SoleImplementor,  // the interface `type` still has just the one implementor
    NoFinalizers,     // no subclass of `type` has a finalizer
  };

  Kind kind = Kind::NotOverridden;
  Class* type = nullptr;  // only a new subtype of this can break it
  Method* method = nullptr;

  static Dependency notOverridden(Method& method);
  static Dependency noSubclasses(Class& type) { return {.kind = Kind::NoSubclasses, .type = &type}; }
  static Dependency soleImplementor(Class& type) { return {.kind = Kind::SoleImplementor, .type = &type}; }
  static Dependency noFinalizers(Class& type) { return {.kind = Kind::NoFinalizers, .type = &type}; }

  // Once false, it stays so. The answer is final only under the hierarchy's lock.
  bool holds() const;
  bool operator==(const Dependency&) const = default;
};

}  // namespace demi
