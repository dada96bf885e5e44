#include "runtime/natives/files/held_descriptor.h"

#include "runtime/natives/files/system_calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

int numberIn(JavaThread& thread, const Handle& fileDescriptor) {
  return getField(requireNonNull(thread, fileDescriptor), jdk::kFileDescriptorNumber);
}

}  // namespace

// A thread that closes clears the field before it looks for users. So either it finds this one, or the second
// look here finds the field cleared.
HeldDescriptor::HeldDescriptor(JavaThread& thread, const Handle& fileDescriptor)
    : number_(numberIn(thread, fileDescriptor)), user_(thread, number_) {
  if (numberIn(thread, fileDescriptor) != number_) number_ = -1;
}

void closeFileDescriptor(JavaThread& thread, const Handle& fileDescriptor) {
  const int number = numberIn(thread, fileDescriptor);
  setField(fileDescriptor, jdk::kFileDescriptorNumber, -1);
  orIoException(thread, closeFile(thread, number));
}

}  // namespace demi
