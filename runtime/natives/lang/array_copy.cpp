#include "runtime/natives/lang/array_copy.h"

#include "core/model/class.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

std::string_view arrayKindOf(const Class& type) {
  return type.kind == ClassKind::ReferenceArray ? "object array" : keywordOf(type.elementType);
}

[[noreturn]] void throwCopyMismatch(JavaThread& thread, std::string_view from, std::string_view to) {
  throwNew(thread, errors::kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]", from, to);
}

[[noreturn]] void throwIncompatibleArrays(JavaThread& thread, const Class& from, const Class& to) {
  if (!from.isArray()) {
    throwNew(thread, errors::kArrayStore, "arraycopy: source type {} is not an array", from.javaName());
  }
  if (!to.isArray()) {
    throwNew(thread, errors::kArrayStore, "arraycopy: destination type {} is not an array", to.javaName());
  }
  throwCopyMismatch(thread, arrayKindOf(from), arrayKindOf(to));
}

[[noreturn]] void throwCopyBounds(JavaThread& thread, const Class& type, int32_t sourceIndex,
                                  int32_t sourceLength, int32_t destinationIndex, int32_t destinationLength,
                                  int32_t length) {
  const auto check = [&](bool isWrong, std::string_view which, int64_t index, int32_t arrayLength) {
    if (!isWrong) return;
    throwNew(thread, errors::kArrayIndex, "arraycopy: {} index {} out of bounds for {}[{}]", which, index,
             arrayKindOf(type), arrayLength);
  };
  check(sourceIndex < 0, "source", sourceIndex, sourceLength);
  check(destinationIndex < 0, "destination", destinationIndex, destinationLength);
  if (length >= 0) {
    const int64_t sourceEnd = int64_t{sourceIndex} + length;
    check(sourceEnd > sourceLength, "last source", sourceEnd, sourceLength);
    check(true, "last destination", int64_t{destinationIndex} + length, destinationLength);
  }
  throwNew(thread, errors::kArrayIndex, "arraycopy: length {} is negative", length);
}

// The arrays differ in type, so they do not overlap. What comes before a wrong element is copied.
void copyCheckingElements(JavaThread& thread, const Handle& source, int32_t sourceIndex,
                          const Handle& destination, int32_t destinationIndex, int32_t length) {
  const Class& from = *source.type().component;
  const Class& to = *destination.type().component;
  for (int32_t i = 0; i < length; ++i) {
    // A check can take far longer than a copy.
    thread.poll();
    const auto value = source.get<BareRef>(Array::kDataOffset + ((sourceIndex + i) * sizeof(Ref)));
    if (value != Ref::Null && !thread.heap.classOf(value).isSubtypeOf(to)) {
      if (!to.isSubtypeOf(from)) throwCopyMismatch(thread, from.javaName(), to.javaName());
      throwNew(
          thread, errors::kArrayStore,
          "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
          "destination array, {}",
          from.javaName(), to.javaName());
    }
    const NoSafepointScope noSafepoint;
    thread.heap.store(thread.heap.array(destination.ref())->data<Ref>() + destinationIndex + i, value);
  }
}

}  // namespace

void copyArray(JavaThread& thread, BareRef source, int32_t sourceIndex, BareRef destination,
               int32_t destinationIndex, int32_t length) {
  if (source == Ref::Null || destination == Ref::Null) throwNullPointer(thread);
  const BarePtr from = thread.heap.array(source);
  const BarePtr to = thread.heap.array(destination);
  const Class& fromType = thread.heap.classOf(source);
  const Class& toType = thread.heap.classOf(destination);
  const bool holdsReferences = fromType.kind == ClassKind::ReferenceArray;
  if (holdsReferences ? toType.kind != ClassKind::ReferenceArray
                      : !fromType.isArray() || &fromType != &toType) {
    throwIncompatibleArrays(thread, fromType, toType);
  }
  if ((sourceIndex | destinationIndex | length) < 0 || sourceIndex > from->length - length ||
      destinationIndex > to->length - length) {
    throwCopyBounds(thread, fromType, sourceIndex, from->length, destinationIndex, to->length, length);
  }

  const auto count = static_cast<size_t>(length);
  if (!holdsReferences) {
    const NoSafepointScope noSafepoint;
    const uint32_t shift = fromType.elementShift;
    std::memmove(to->data<std::byte>() + (static_cast<size_t>(destinationIndex) << shift),
                 from->data<std::byte>() + (static_cast<size_t>(sourceIndex) << shift), count << shift);
  } else if (fromType.isSubtypeOf(toType)) {
    const NoSafepointScope noSafepoint;
    thread.heap.copy(to->data<Ref>() + destinationIndex, from->data<Ref>() + sourceIndex, count);
  } else {
    copyCheckingElements(thread, Handle(thread, source), sourceIndex, Handle(thread, destination),
                         destinationIndex, length);
  }
}

}  // namespace demi
