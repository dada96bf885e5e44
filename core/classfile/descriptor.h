#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// Well-formed field and method descriptors, and class names in their internal form ("java/lang/String").
namespace demi {

// Boolean to Long have the numbers that newarray gives them.
enum class JavaType : uint8_t { Boolean = 4, Char, Float, Double, Byte, Short, Int, Long, Reference, Void };

inline constexpr std::string_view kTypeLetters = "ZCFDBSIJLV";
constexpr char descriptorOf(JavaType type) { return kTypeLetters[static_cast<int>(type) - 4]; }

inline constexpr auto kTypesByLetter = [] {
  std::array<JavaType, 256> types{};
  types.fill(JavaType::Reference);
  for (size_t i = 0; i < kTypeLetters.size(); ++i) types[kTypeLetters[i]] = static_cast<JavaType>(i + 4);
  return types;
}();
constexpr JavaType typeOfDescriptor(char first) { return kTypesByLetter[static_cast<uint8_t>(first)]; }
constexpr JavaType typeOfDescriptor(std::string_view descriptor) { return typeOfDescriptor(descriptor[0]); }

// "int", "void" and so on.
std::string_view keywordOf(JavaType type);

constexpr bool isWide(JavaType type) { return type == JavaType::Long || type == JavaType::Double; }
constexpr bool isFloating(JavaType type) { return type == JavaType::Float || type == JavaType::Double; }
constexpr uint32_t slotsOf(JavaType type) { return type == JavaType::Void ? 0 : 1 + uint32_t{isWide(type)}; }

// The base-2 logarithm of a field's or an array element's size.
constexpr uint32_t sizeShiftOf(JavaType type) {
  if (type == JavaType::Boolean || type == JavaType::Byte) return 0;
  if (type == JavaType::Char || type == JavaType::Short) return 1;
  return isWide(type) ? 3 : 2;
}

// Iterates over the descriptors of a method's parameters.
class MethodDescriptor {
 public:
  class Iterator {
   public:
    constexpr explicit Iterator(const char* at) : at_(at) {}
    constexpr std::string_view operator*() const { return {at_, skip(at_)}; }
    constexpr Iterator& operator++() {
      at_ = skip(at_);
      return *this;
    }
    constexpr bool operator==(std::default_sentinel_t /*end*/) const { return *at_ == ')'; }
    const char* position() const { return at_; }

   private:
    static constexpr const char* skip(const char* at) {
      while (*at == '[') ++at;
      if (*at == 'L') {
        while (*at != ';') ++at;
      }
      return at + 1;
    }
    const char* at_;
  };

  constexpr explicit MethodDescriptor(std::string_view text) : text_(text) {}

  constexpr Iterator begin() const { return Iterator(text_.data() + 1); }
  static constexpr std::default_sentinel_t end() { return {}; }

  uint32_t parameterCount() const;
  // Without a receiver.
  uint32_t parameterSlots() const;
  std::string_view result() const;

 private:
  std::string_view text_;
};

// "Ljava/lang/String;" gives "java/lang/String". An array's descriptor is its name.
constexpr std::string_view classNameOf(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}
// The reverse of classNameOf.
std::string descriptorOfClass(std::string_view name);
// "java/lang" for "java/lang/String", and "" in the unnamed package.
constexpr std::string_view packageOf(std::string_view name) {
  const size_t slash = name.rfind('/');
  return name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// Between "java/lang/String" and "java.lang.String".
std::string withDots(std::string_view name);
std::string withSlashes(std::string_view name);

// As in source code: "java.lang.String[]" for "[Ljava/lang/String;".
std::string sourceTypeOf(std::string_view descriptor);
// As in linkage errors: "int a.B.f(long, char)".
std::string sourceMethodOf(std::string_view className, std::string_view name, std::string_view descriptor);

}  // namespace demi
