#pragma once

#include <vector>

#include "core/model/class.h"
#include "runtime/jdk/rows.h"

namespace demi {

class JavaThread;

// An InvokeDynamic or Dynamic constant, with its entry in the BootstrapMethods attribute. Nothing in it has
// been resolved.
struct BootstrapSite {
  BootstrapSite(Class& holder, uint16_t index);

  // Whether the bootstrap method is this static method.
  bool uses(jdk::MethodRow bootstrap) const;
  // Whether the argument at `position` is a MethodHandle constant for this static method.
  bool passes(size_t position, jdk::MethodRow row, bool isOfInterface = false) const;
  // False if there is no argument at `position`.
  bool hasArgument(size_t position, ConstantTag tag) const {
    return position < arguments.size() && caller.pool.tag(arguments[position]) == tag;
  }

  Class& caller;
  std::string_view name;
  std::string_view descriptor;
  uint16_t method = 0;              // a MethodHandle constant
  std::vector<uint16_t> arguments;  // loadable constants
};

// A method descriptor whose classes have been loaded.
struct LoadedSignature {
  std::string_view descriptor;
  std::vector<Class*> parameters;
  Class* result = nullptr;
};

// These load as `caller` would, and check that it may use what they find (JVMS 5.4.3.5).
Class& resolveType(JavaThread& thread, Class& caller, std::string_view descriptor);
LoadedSignature resolveSignature(JavaThread& thread, Class& caller, std::string_view descriptor);

// The type of a variable that holds a `type`.
inline JavaType javaTypeOf(const Class& type) {
  return type.isPrimitive() ? type.elementType : JavaType::Reference;
}

}  // namespace demi
