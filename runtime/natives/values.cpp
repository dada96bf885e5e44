#include "runtime/natives/values.h"

#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/name_strings.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {

Handle newStringArray(JavaThread& thread, std::span<const std::string> texts) {
  const Handle array =
      newObjectArray(thread, thread.vm.jdk()[jdk::kString], static_cast<int32_t>(texts.size()));
  for (size_t i = 0; i < texts.size(); ++i) array.setElement(i, newStringFromUtf8(thread, texts[i]));
  return array;
}

Handle mirrorOrNull(JavaThread& thread, const Class* type) {
  return type != nullptr ? mirrorOf(thread, *type) : Handle();
}

Class& classArgument(JavaThread& thread, const Handle& mirror) {
  return classOfMirror(requireNonNull(thread, mirror));
}

std::string internalNameOf(JavaThread& thread, const Handle& name) {
  return name ? withSlashes(requireClassName(thread, name, errors::kNoClassDefFound)) : "";
}

ByteRange checkedByteRange(JavaThread& thread, const Handle& array, int32_t offset, int32_t length) {
  const int32_t size = requireNonNull(thread, array).length();
  if (length < 0) throwNew(thread, errors::kArrayIndex);
  if (offset < 0 || offset > size - length) {
    throwNew(thread, errors::kArrayIndex, "Array region {}..{} out of bounds for length {}", offset,
             int64_t{offset} + length, size);
  }
  return {.array = array, .offset = static_cast<size_t>(offset), .length = static_cast<size_t>(length)};
}

std::vector<uint8_t> copyByteRange(JavaThread& thread, const Handle& array, int32_t offset, int32_t length) {
  const ByteRange checked = checkedByteRange(thread, array, offset, length);
  const NoSafepointScope noSafepoint;
  const Bytes range = checked.bytes().raw(noSafepoint);
  return {range.begin(), range.end()};
}

}  // namespace demi
