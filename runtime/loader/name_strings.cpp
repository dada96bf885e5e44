#include "runtime/loader/name_strings.h"

#include <array>
#include <bit>

#include "core/classfile/modified_utf8.h"
#include "runtime/jdk/layouts.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

struct StringContents {
  explicit StringContents(const Handle& string)
      : bytes(getField(string, jdk::kStringValue).elements<uint8_t>()),
        isUtf16(getField<jdk::Coder>(string, jdk::kStringCoder) == jdk::Coder::Utf16) {}

  size_t length() const { return isUtf16 ? bytes.size() / sizeof(char16_t) : bytes.size(); }
  char16_t at(size_t index) const {
    if (!isUtf16) return bytes[index];
    return std::bit_cast<char16_t>(std::array{bytes[2 * index], bytes[(2 * index) + 1]});
  }

  BareSpan<uint8_t> bytes;
  bool isUtf16;
};

}  // namespace

std::optional<std::string> toName(JavaThread& thread, const Handle& string) {
  if (StringContents(string).length() > kMaxNameLength) return std::nullopt;
  std::string name = toModifiedUtf8(thread, string);
  if (name.size() > kMaxNameLength) return std::nullopt;
  return name;
}

std::string requireClassName(JavaThread& thread, const Handle& string, jdk::ErrorRow error) {
  if (std::optional<std::string> name = toName(thread, string)) return std::move(*name);
  throwNew(thread, error, "Class name exceeds maximum length of {}: {}", kMaxNameLength,
           abridged(thread, string));
}

std::string abridged(JavaThread& thread, const Handle& string) {
  const NoSafepointScope noSafepoint;
  constexpr size_t kShownLength = 200;
  const StringContents contents(string);
  if (contents.length() <= kMaxNameLength) return toUtf8(thread, string);
  std::u16string beginning;
  for (size_t index = 0; index < kShownLength; ++index) beginning += contents.at(index);
  return toUtf8(beginning) + "...";
}

}  // namespace demi
