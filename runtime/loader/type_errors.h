#pragma once

#include <array>
#include <string>

#include "core/model/handle.h"
#include "core/model/safepoint_checks.h"

// The errors of running code whose messages, which are HotSpot's, say where a class or a method comes from.
namespace demi {

class JavaThread;
struct Method;

Handle newClassCast(JavaThread& thread, const Class& from, const Class& to);
[[noreturn]] void throwClassCast(JavaThread& thread, const Class& from, const Class& to);
// For a call that selected an abstract method.
[[noreturn]] void throwAbstractMethod(JavaThread& thread, const Method& selected, const Class& receiver);

// The messages of the latest few failed casts, since writing one takes longer than throwing the exception.
class CastMessages {
 public:
  std::string of(JavaThread& thread, const Class& from, const Class& to);

 private:
  struct Entry {
    const Class* from = nullptr;
    const Class* to = nullptr;
    std::string message;
  };

  NoSafepointMutex mutex_;
  std::array<Entry, 16> entries_;
};

}  // namespace demi
