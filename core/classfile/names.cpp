#include "core/classfile/names.h"

#include "core/classfile/descriptor.h"
#include "core/classfile/format.h"

namespace demi {
namespace {

bool isReservedInNames(char c) { return c == '.' || c == ';' || c == '[' || c == '/'; }

bool isQualifiedName(std::string_view text) {
  char previous = '/';
  for (const char c : text) {
    if (isReservedInNames(c) && (c != '/' || previous == '/')) return false;
    previous = c;
  }
  return previous != '/';
}

// The length of the field descriptor that starts `text`, or 0 if none does.
size_t leadingDescriptorLength(std::string_view text) {
  const size_t element = text.find_first_not_of('[');
  if (element > kMaxDimensions) return 0;
  if (text[element] != 'L') return std::string_view("BCDFIJSZ").contains(text[element]) ? element + 1 : 0;
  const size_t end = text.find(';', element);
  if (end == std::string_view::npos) return 0;
  return isQualifiedName(text.substr(element + 1, end - element - 1)) ? end + 1 : 0;
}

}  // namespace

bool isFieldName(std::string_view text) {
  bool isLegal = !text.empty();
  for (const char c : text) isLegal &= !isReservedInNames(c);
  return isLegal;
}

bool isMethodName(std::string_view text) {
  if (text == "<init>" || text == "<clinit>") return true;
  return isFieldName(text) && !text.contains('<') && !text.contains('>');
}

bool isClassName(std::string_view text) {
  return text.starts_with('[') ? isFieldDescriptor(text) : isQualifiedName(text);
}

bool isFieldDescriptor(std::string_view text) {
  return !text.empty() && leadingDescriptorLength(text) == text.size();
}

std::optional<uint32_t> parameterSlotsIfValid(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  text.remove_prefix(1);
  uint32_t slots = 0;
  while (const size_t length = leadingDescriptorLength(text)) {
    slots += slotsOf(typeOfDescriptor(text));
    text.remove_prefix(length);
  }
  if (text == ")V" || (text.starts_with(')') && isFieldDescriptor(text.substr(1)))) return slots;
  return std::nullopt;
}

}  // namespace demi
