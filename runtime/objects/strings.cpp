#include "runtime/objects/strings.h"

#include <algorithm>
#include <climits>

#include "core/base/utf8.h"
#include "core/classfile/modified_utf8.h"
#include "core/model/class.h"
#include "runtime/jdk/layouts.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/class_source.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/string_table.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

using jdk::Coder;

// A string's text as java.lang.String keeps it: Latin-1 whenever that can hold it.
struct Encoded {
  std::string_view bytes;
  Coder coder;

  bool operator==(const Encoded&) const = default;
};

// `storage` holds the bytes if they are not those of `text`.
Encoded encode(std::u16string_view text, std::string& storage) {
  if (std::ranges::all_of(text, [](char16_t unit) { return unit <= 0xff; })) {
    storage.assign(text.begin(), text.end());
    return {.bytes = storage, .coder = Coder::Latin1};
  }
  storage.assign(reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t));
  return {.bytes = storage, .coder = Coder::Utf16};
}

Encoded encode(std::string_view utf8, std::string& storage) {
  return isAscii(utf8) ? Encoded{.bytes = utf8, .coder = Coder::Latin1} : encode(toUtf16(utf8), storage);
}

Encoded contentsOf(JavaThread& thread, Ref string, const NoSafepointScope& /*open*/) {
  const LoadedJdk& known = thread.vm.jdk();
  Object* object = thread.heap.decode(string);
  Array* value = thread.heap.decodeArray(*object->at<Ref>(known[jdk::kStringValue]));
  return {.bytes = {value->data<char>(), static_cast<size_t>(value->length)},
          .coder = *object->at<Coder>(known[jdk::kStringCoder])};
}

std::u16string unitsOf(Encoded text) {
  if (text.coder == Coder::Utf16)
    return {reinterpret_cast<const char16_t*>(text.bytes.data()), text.bytes.size() / sizeof(char16_t)};
  const auto* latin1 = reinterpret_cast<const uint8_t*>(text.bytes.data());
  return {latin1, latin1 + text.bytes.size()};
}

Handle allocateString(JavaThread& thread, const Encoded& text, Generation generation) {
  if (text.bytes.size() > Array::kMaxLength)
    throwOutOfMemory(thread, "Requested array size exceeds VM limit");
  const LoadedJdk& known = thread.vm.jdk();
  const Handle value = newArray(thread, known.primitiveArray(JavaType::Byte),
                                static_cast<int32_t>(text.bytes.size()), generation);
  value.elements<char>().copyFrom(std::span(text.bytes).data());
  const Handle string = newInstance(thread, known[jdk::kString], generation);
  setField(string, jdk::kStringCoder, text.coder);
  setField(string, jdk::kStringValue, value);
  return string;
}

// What String.hashCode gives.
int32_t hashOfLatin1(std::string_view text) {
  uint32_t hash = 0;
  for (const char letter : text) hash = (31 * hash) + static_cast<uint8_t>(letter);
  return static_cast<int32_t>(hash);
}

Handle findOrAdd(JavaThread& thread, Encoded text, const Handle& candidate) {
  const NoSafepointScope noSafepoint;
  const auto matches = [&](BareRef string) { return contentsOf(thread, string, noSafepoint) == text; };
  const BareRef string =
      thread.vm.strings().findOrAdd(std::hash<std::string_view>{}(text.bytes), matches, candidate.ref());
  return {thread, thread.heap.keepAlive(string)};
}

}  // namespace

Handle newString(JavaThread& thread, std::string_view utf8) {
  std::string storage;
  return allocateString(thread, encode(utf8, storage), Generation::Young);
}

Handle newString(JavaThread& thread, std::u16string_view text) {
  std::string storage;
  return allocateString(thread, encode(text, storage), Generation::Young);
}

Handle newStringFromUtf8(JavaThread& thread, std::string_view bytes) {
  return isAscii(bytes) ? allocateString(thread, {.bytes = bytes, .coder = Coder::Latin1}, Generation::Young)
                        : newString(thread, decodeUtf8(bytes));
}

Handle internString(JavaThread& thread, std::string_view utf8) {
  notePossibleSafepoint();
  std::string storage;
  const Encoded text = encode(utf8, storage);
  if (const Handle found = findOrAdd(thread, text, {})) return found;
  // These are constants and members' names, which last as long as their class.
  const Handle string = allocateString(thread, text, Generation::Old);
  // Many become keys while a program starts, and the interpreter takes thirty times as long to hash one.
  if (text.coder == Coder::Latin1) setField(string, jdk::kStringHash, hashOfLatin1(text.bytes));
  return findOrAdd(thread, text, string);
}

Handle internString(JavaThread& thread, const Handle& string) {
  notePossibleSafepoint();
  const auto lookUp = [&](const Handle& candidate) {
    const NoSafepointScope noSafepoint;
    return findOrAdd(thread, contentsOf(thread, string.ref(), noSafepoint), candidate);
  };
  StringTable& table = thread.vm.strings();
  if (table.isAboutToGrow()) {
    if (const Handle found = lookUp({})) return found;
    thread.vm.classSource().requireMetadata(thread, [&] { return table.bytesToGrow(); });
  }
  return lookUp(string);
}

std::u16string toUtf16(JavaThread& thread, const Handle& string) {
  const NoSafepointScope noSafepoint;
  return unitsOf(contentsOf(thread, string.ref(), noSafepoint));
}

std::string toUtf8(JavaThread& thread, const Handle& string) {
  const NoSafepointScope noSafepoint;
  const auto [bytes, coder] = contentsOf(thread, string.ref(), noSafepoint);
  return coder == Coder::Latin1 && isAscii(bytes) ? std::string(bytes) : toUtf8(toUtf16(thread, string));
}

std::string toShortUtf8(JavaThread& thread, const Handle& string, size_t mostCharacters) {
  const NoSafepointScope noSafepoint;
  const auto [bytes, coder] = contentsOf(thread, string.ref(), noSafepoint);
  const size_t mostBytes = mostCharacters * (coder == Coder::Utf16 ? sizeof(char16_t) : 1);
  if (bytes.size() <= mostBytes) return toUtf8(thread, string);
  return toUtf8(unitsOf({.bytes = bytes.substr(0, mostBytes), .coder = coder})) + "...";
}

std::optional<std::string> toSystemName(JavaThread& thread, const Handle& string) {
  const NoSafepointScope noSafepoint;
  const auto [bytes, coder] = contentsOf(thread, string.ref(), noSafepoint);
  if (bytes.size() / (coder == Coder::Utf16 ? sizeof(char16_t) : 1) > PATH_MAX) return std::nullopt;
  std::string name = toUtf8(thread, string);
  if (name.contains('\0')) return std::nullopt;
  return name;
}

std::string toModifiedUtf8(JavaThread& thread, const Handle& string) {
  const NoSafepointScope noSafepoint;
  const auto [bytes, coder] = contentsOf(thread, string.ref(), noSafepoint);
  const bool isPlain = coder == Coder::Latin1 && isAscii(bytes) && !bytes.contains('\0');
  return isPlain ? std::string(bytes) : toModifiedUtf8(toUtf16(thread, string));
}

}  // namespace demi
