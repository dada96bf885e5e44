// References, strings, arrays and buffers.
#include <algorithm>

#include "runtime/api/hosted_vm.h"
#include "runtime/jdk/layouts.h"
#include "runtime/natives/internal/direct_buffer.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/os/native_stack.h"

namespace demi {
namespace {

int32_t javaLength(size_t length) {
  if (length > INT32_MAX) refuse(fmt::format("{} is more than Java can index", length));
  return static_cast<int32_t>(length);
}

Handle arrayOf(demi_vm& vm, JavaThread& thread, demi_ref reference) {
  Handle array = vm.instanceOf(thread, reference, jdk::kObject);
  if (!array.type().isArray()) refuse(fmt::format("The object is {}, not an array", array.type().javaName()));
  return array;
}

// As isAscii, but a word at a time. The array is aligned to a word, and padded to one.
bool holdsOnlyAscii(const char* bytes, size_t size) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  uint64_t all = 0;
  for (; size > sizeof all; size -= sizeof all, bytes += sizeof all) all |= loadUnaligned<uint64_t>(bytes);
  if (size != 0) all |= loadUnaligned<uint64_t>(bytes) << (8 * (sizeof all - size));
  return (all & kHighBits) == 0;
}

// The bytes of a String that is ASCII, as most are, where they lie.
[[gnu::always_inline]] inline std::optional<std::string_view> asciiTextOf(const demi_vm& vm,
                                                                          const JavaThread& thread,
                                                                          demi_ref reference,
                                                                          const NoSafepointScope& /*open*/) {
  const LoadedJdk& known = thread.vm.jdk();
  const Ref found = vm.references->find(reference).value_or(Ref::Null);
  Object* string = found != Ref::Null ? thread.heap.decode(found) : nullptr;
  if (string == nullptr || &thread.heap.classOf(string) != &known[jdk::kString] ||
      *string->at<jdk::Coder>(known[jdk::kStringCoder]) != jdk::Coder::Latin1)
    return std::nullopt;
  Array* bytes = thread.heap.decodeArray(*string->at<Ref>(known[jdk::kStringValue]));
  const std::string_view text(bytes->data<char>(), bytes->length);
  return holdsOnlyAscii(text.data(), text.size()) ? std::optional(text) : std::nullopt;
}

template <class Use>
void withText(demi_vm& vm, JavaThread& thread, demi_ref reference, const Use& use) {
  {
    const NoSafepointScope noSafepoint;
    if (const std::optional text = asciiTextOf(vm, thread, reference, noSafepoint)) return use(*text);
  }
  use(toUtf8(thread, vm.instanceOf(thread, reference, jdk::kString)));
}

// It runs no Java code, so it needs little of what enterVm does. False if that must take over.
bool copiesQuickly(const demi_vm& vm, demi_ref string, std::span<char> buffer, size_t& size) noexcept {
  if (recentAttachment.vmSerial != vm.serial || !isKnownToBeOnOwnStack()) return false;
  JavaThread& thread = *recentAttachment.thread;
  if (!thread.isBlocked()) return false;
  const HostCallScope running(thread);
  const NoSafepointScope noSafepoint;
  // The poll of a finished VM is armed for good.
  if (thread.isPollArmed()) return false;
  const std::optional text = asciiTextOf(vm, thread, string, noSafepoint);
  if (!text || text->size() >= buffer.size()) return false;
  size = text->copy(buffer.data(), text->size());
  buffer[size] = '\0';
  return true;
}

// Elements of an array, checked.
struct ArrayRange {
  ArrayRange(const Handle& array, demi_type element, size_t start, size_t count, const void* values,
             const NoSafepointScope& /*open*/)
      : type(array.type()) {
    if (publicTypeOf(type.elementType) != element)
      refuse(fmt::format("The array is {}, whose elements are of another type", sourceTypeOf(type.name)));
    const auto length = static_cast<size_t>(array.length());
    if (start > length || count > length - start)
      refuse(fmt::format("{} elements from {} on are outside an array of {}", count, start, length));
    if (count != 0 && values == nullptr) refuse("values is NULL");
    bytes = {array.object()->at<uint8_t>(Array::kDataOffset + (start << type.elementShift)),
             count << type.elementShift};
  }

  Ref* references() const { return reinterpret_cast<Ref*>(bytes.data()); }

  const Class& type;
  std::span<uint8_t> bytes;
};

}  // namespace
}  // namespace demi

demi_error* demi_retain(demi_vm* vm, demi_ref object, demi_ref* copy) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& /*thread*/) {
    required(copy, "copy");
    *copy = vm->references->add(vm->references->get(object));
  });
}

void demi_release(demi_vm* vm, demi_ref object) {
  if (vm != nullptr) vm->references->release(object);
}

demi_error* demi_is_same(demi_vm* vm, demi_ref a, demi_ref b, bool* same) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& /*thread*/) {
    required(same, "same") = vm->references->get(a) == vm->references->get(b);
  });
}

demi_error* demi_new_string(demi_vm* vm, const char* text, size_t size, demi_ref* string) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(string, "string");
    if (size != 0) required(text, "text");
    *string = vm->referenceTo(newStringFromUtf8(thread, std::string_view(text, size)));
  });
}

demi_error* demi_get_string(demi_vm* vm, demi_ref string, char** text, size_t* size) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(text, "text");
    withText(*vm, thread, string, [&](std::string_view utf8) {
      *text = exportText(utf8);
      if (size != nullptr) *size = utf8.size();
    });
  });
}

demi_error* demi_copy_string(demi_vm* vm, demi_ref string, char* buffer, size_t capacity, size_t* size) {
  using namespace demi;
  if (vm != nullptr && buffer != nullptr && size != nullptr &&
      copiesQuickly(*vm, string, {buffer, capacity}, *size))
    return nullptr;
  return enterVm(vm, [&](JavaThread& thread) {
    required(size, "size");
    if (capacity != 0) required(buffer, "buffer");
    withText(*vm, thread, string, [&](std::string_view utf8) {
      *size = utf8.size();
      if (utf8.size() < capacity) buffer[utf8.copy(buffer, utf8.size())] = '\0';
    });
  });
}

demi_error* demi_new_array(demi_vm* vm, demi_type element, demi_ref element_class, size_t length,
                           demi_ref* array) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(array, "array");
    const JavaType type = javaTypeOf(element);
    if (type == JavaType::Void) refuse("That is no type of element");
    *array =
        vm->referenceTo(type == JavaType::Reference
                            ? newObjectArray(thread, vm->classOf(thread, element_class), javaLength(length))
                            : newPrimitiveArray(thread, type, javaLength(length)));
  });
}

demi_error* demi_get_length(demi_vm* vm, demi_ref array, size_t* length) {
  using namespace demi;
  return enterVm(
      vm, [&](JavaThread& thread) { required(length, "length") = arrayOf(*vm, thread, array).length(); });
}

demi_error* demi_read_array(demi_vm* vm, demi_ref array, demi_type element, size_t start, size_t count,
                            void* values) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    const Handle checked = arrayOf(*vm, thread, array);
    const NoSafepointScope noSafepoint;
    const ArrayRange range(checked, element, start, count, values, noSafepoint);
    if (element == DEMI_REF) {
      std::ranges::transform(std::span(range.references(), count), static_cast<demi_ref*>(values),
                             [&](Ref object) { return vm->references->add(object); });
    } else {
      std::ranges::copy(range.bytes, static_cast<uint8_t*>(values));
    }
  });
}

demi_error* demi_write_array(demi_vm* vm, demi_ref array, demi_type element, size_t start, size_t count,
                             const void* values) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    const Handle checked = arrayOf(*vm, thread, array);
    const NoSafepointScope noSafepoint;
    const ArrayRange range(checked, element, start, count, values, noSafepoint);
    if (element != DEMI_REF) {
      std::copy_n(static_cast<const uint8_t*>(values), range.bytes.size(), range.bytes.begin());
      return;
    }
    // All are checked before any is stored.
    const DeclaredType component{.type = DEMI_REF, .referenceType = range.type.component};
    std::vector<Ref> objects;
    for (const demi_ref object : std::span(static_cast<const demi_ref*>(values), count)) {
      objects.push_back(
          component
              .accept(*vm, thread, {.type = DEMI_REF, .as = {.ref = object}}, "Value", objects.size() + 1)
              .as<Ref>());
    }
    if (count != 0) thread.heap.copy(range.references(), objects.data(), count);
  });
}

demi_error* demi_new_buffer(demi_vm* vm, void* memory, size_t size, demi_ref* buffer) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(buffer, "buffer");
    if (size != 0 && memory == nullptr) refuse("memory is NULL");
    *buffer = vm->referenceTo(newDirectBuffer(thread, memory, javaLength(size)));
  });
}

demi_error* demi_get_buffer(demi_vm* vm, demi_ref buffer, void** memory, size_t* size) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(memory, "memory");
    const Handle direct = vm->instanceOf(thread, buffer, jdk::kDirectByteBuffer);
    required(size, "size") = getField(direct, jdk::kBufferCapacity);
    *memory = getField<void*>(direct, jdk::kBufferAddress);
  });
}
