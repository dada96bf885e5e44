#pragma once

#include <unordered_map>

#include "core/classfile/format.h"

namespace demi {

// Checks a class's constants, and the uses that the rest of the file makes of them. What it finds out about
// a text is remembered, so that the work stays linear however often a long one is used.
class ConstantChecker {
 public:
  explicit ConstantChecker(const ClassFile& file);

  const ClassFile& file() const { return file_; }
  const ConstantPool& pool() const { return file_.pool; }
  bool isAtLeastJava(uint16_t release) const { return file_.majorVersion >= versionOfJava(release); }

  void checkAllConstants();
  // How many entries the constants need the BootstrapMethods attribute to have.
  uint32_t bootstrapMethodsNeeded() const { return bootstrapMethodsNeeded_; }

  // `role` says what the index is for. Returns the index.
  uint16_t expect(uint16_t index, ConstantTag tag, std::string_view role = {}) const;
  void expectOrZero(uint16_t index, ConstantTag tag, std::string_view role) const;
  void checkFieldName(uint16_t name);
  void checkField(uint16_t name, uint16_t descriptor);
  // Returns the slots that the parameters take.
  uint32_t checkMethod(uint16_t name, uint16_t descriptor);
  // The same number for all Utf8 constants with the same text.
  uint16_t identityOf(uint16_t text);

  // Adds "in class file NAME" to the message.
  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<const Arguments&...> format,
                         const Arguments&... arguments) const {
    failWith(format, fmt::make_format_args(arguments...));
  }

 private:
  enum Grammar : uint8_t { FieldName = 1, MethodName = 2, ClassName = 4, FieldType = 8, MethodType = 16 };
  struct TextFacts {
    uint8_t matched = 0;  // a set of Grammar
    uint8_t parameterSlots = 0;
    uint16_t identity = 0;
  };

  [[noreturn]] void failWith(fmt::string_view format, fmt::format_args arguments) const;
  bool matches(uint16_t text, Grammar grammar);
  void checkOwnShape(uint16_t index);
  void checkMemberReference(uint16_t index);
  void checkMethodHandle(uint16_t index) const;

  const ClassFile& file_;
  std::vector<TextFacts> facts_;
  std::unordered_map<std::string_view, uint16_t> identities_;
  uint32_t bootstrapMethodsNeeded_ = 0;
};

}  // namespace demi
