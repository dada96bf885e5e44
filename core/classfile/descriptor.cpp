#include "core/classfile/descriptor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace demi {
namespace {

std::string replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::ranges::replace(result, from, to);
  return result;
}

}  // namespace

std::string_view keywordOf(JavaType type) {
  static constexpr std::array<std::string_view, 10> kKeywords{"boolean", "char", "float", "double", "byte",
                                                              "short",   "int",  "long",  "object", "void"};
  return kKeywords[static_cast<size_t>(type) - static_cast<size_t>(JavaType::Boolean)];
}

uint32_t MethodDescriptor::parameterCount() const {
  uint32_t count = 0;
  for (Iterator parameter = begin(); parameter != end(); ++parameter) ++count;
  return count;
}

uint32_t MethodDescriptor::parameterSlots() const {
  uint32_t slots = 0;
  for (const std::string_view parameter : *this) slots += slotsOf(typeOfDescriptor(parameter));
  return slots;
}

std::string_view MethodDescriptor::result() const {
  // A class name may contain ')', so searching for one would not do.
  Iterator parameter = begin();
  while (parameter != end()) ++parameter;
  return {parameter.position() + 1, text_.data() + text_.size()};
}

std::string descriptorOfClass(std::string_view name) {
  return name.starts_with('[') ? std::string(name) : fmt::format("L{};", name);
}

std::string withDots(std::string_view name) { return replaced(name, '/', '.'); }
std::string withSlashes(std::string_view name) { return replaced(name, '.', '/'); }

std::string sourceTypeOf(std::string_view descriptor) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  const JavaType type = typeOfDescriptor(element);
  std::string text = withDots(type == JavaType::Reference ? classNameOf(element) : keywordOf(type));
  for (size_t i = 0; i < dimensions; ++i) text += "[]";
  return text;
}

std::string sourceMethodOf(std::string_view className, std::string_view name, std::string_view descriptor) {
  const MethodDescriptor method(descriptor);
  std::string parameters;
  for (const std::string_view parameter : method) {
    if (!parameters.empty()) parameters += ", ";
    parameters += sourceTypeOf(parameter);
  }
  return fmt::format("{} {}{}{}({})", sourceTypeOf(method.result()), withDots(className),
                     className.empty() ? "" : ".", name, parameters);
}

}  // namespace demi
