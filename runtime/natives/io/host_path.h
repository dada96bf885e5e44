#pragma once

#include <cstdint>
#include <string>

#include "core/model/handle.h"

namespace demi {

class JavaThread;

// A file's name on its way from Java to the operating system. No native names a file in any other way.
class HostPath {
 public:
  // These two throw NullPointerException.
  static HostPath ofString(JavaThread& thread, const Handle& string);
  static HostPath ofFile(JavaThread& thread, const Handle& file);
  // sun.nio.fs passes the address of a C string.
  static HostPath at(JavaThread& thread, int64_t address);

  const std::string& text() const { return text_; }
  const char* name() const { return text_.c_str(); }

 private:
  explicit HostPath(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

// The class library keeps native addresses in longs.
template <class T = void>
T* pointerAt(int64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}
inline int64_t addressOf(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

}  // namespace demi
