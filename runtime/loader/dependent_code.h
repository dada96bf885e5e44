#pragma once

#include <span>

#include "core/base/function_ref.h"

namespace demi {

class JavaThread;
struct Class;
struct ClassGroup;

// Compiled code, as the loader sees it. That code may assume that a class has no subclass or a method no
// override, so the class hierarchy changes only through this, under the lock that installing code takes too.
class DependentCode {
 public:
  // The address that compiled code calls for a method that has no compiled code of its own.
  virtual const void* interpreterEntry() const = 0;
  // Runs `link`, which adds `type` to the hierarchy, in a NoSafepointScope. Before it returns, it invalidates
  // the code that assumed otherwise, on every stack.
  virtual void extendHierarchy(JavaThread& thread, Class& type, FunctionRef<void()> link) = 0;
  // In a pause. Runs `unlink`, which takes the groups' classes out of the hierarchy, and forgets all about
  // them. It takes over the groups, and deletes them once no compilation can be reading them.
  virtual void unload(std::span<ClassGroup* const> groups, FunctionRef<void()> unlink) = 0;

 protected:
  ~DependentCode() = default;
};

}  // namespace demi
