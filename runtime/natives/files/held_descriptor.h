#pragma once

#include "core/model/handle.h"
#include "runtime/natives/resources/host_resources.h"

namespace demi {

// The number in a java.io.FileDescriptor, for as long as a native uses it. Another thread may close the file
// at any time, and the system then gives its number to the next file that anyone opens, the host included.
// So the real closing is put off for as long as one of these lives.
class HeldDescriptor : Pinned {
 public:
  // Throws NullPointerException.
  HeldDescriptor(JavaThread& thread, const Handle& fileDescriptor);

  // -1 if it had been closed.
  int number() const { return number_; }

 private:
  int number_;
  HostResources::User user_;
};

// Closes it, and leaves -1 in the object. Throws IOException.
void closeFileDescriptor(JavaThread& thread, const Handle& fileDescriptor);

}  // namespace demi
