#include "core/classfile/constant_checks.h"

#include <utility>

#include "core/classfile/modified_utf8.h"
#include "core/classfile/names.h"

namespace demi {

ConstantChecker::ConstantChecker(const ClassFile& file) : file_(file), facts_(file.pool.size()) {}

void ConstantChecker::failWith(fmt::string_view format, fmt::format_args arguments) const {
  throwFormatError("{} in class file {}", fmt::vformat(format, arguments), file_.name());
}

uint16_t ConstantChecker::expect(uint16_t index, ConstantTag tag, std::string_view role) const {
  if (pool().tag(index) != tag) {
    fail("Invalid constant pool index {}{}{}", index, role.empty() ? "" : " for ", role);
  }
  return index;
}

void ConstantChecker::expectOrZero(uint16_t index, ConstantTag tag, std::string_view role) const {
  if (index != 0) expect(index, tag, role);
}

uint16_t ConstantChecker::identityOf(uint16_t text) {
  uint16_t& identity = facts_[text].identity;
  if (identity == 0) identity = identities_.try_emplace(pool().text(text), text).first->second;
  return identity;
}

bool ConstantChecker::matches(uint16_t text, Grammar grammar) {
  TextFacts& facts = facts_[expect(text, ConstantTag::Utf8)];
  if ((facts.matched & grammar) != 0) return true;
  const std::string_view view = pool().text(text);
  bool result = false;
  switch (grammar) {
    case FieldName: result = isFieldName(view); break;
    case MethodName: result = isMethodName(view); break;
    case ClassName: result = isClassName(view); break;
    case FieldType: result = isFieldDescriptor(view); break;
    case MethodType:
      if (const std::optional slots = parameterSlotsIfValid(view)) {
        if (*slots > kMaxArgumentSlots) fail("Too many arguments in method signature");
        facts.parameterSlots = static_cast<uint8_t>(*slots);
        result = true;
      }
  }
  if (result) facts.matched |= grammar;
  return result;
}

void ConstantChecker::checkFieldName(uint16_t name) {
  if (!matches(name, FieldName)) {
    throwFormatError(R"(Illegal field name "{}" in class {})", pool().text(name), file_.name());
  }
}

void ConstantChecker::checkField(uint16_t name, uint16_t descriptor) {
  checkFieldName(name);
  if (!matches(descriptor, FieldType)) {
    throwFormatError(R"(Field "{}" in class {} has illegal signature "{}")", pool().text(name), file_.name(),
                     pool().text(descriptor));
  }
}

uint32_t ConstantChecker::checkMethod(uint16_t name, uint16_t descriptor) {
  if (!matches(name, MethodName)) {
    throwFormatError(R"(Illegal method name "{}" in class {})", pool().text(name), file_.name());
  }
  const std::string_view nameText = pool().text(name);
  if (!matches(descriptor, MethodType) ||
      (nameText.starts_with('<') && !pool().text(descriptor).ends_with('V')) ||
      (nameText == "<clinit>" && isAtLeastJava(7) && pool().text(descriptor) != "()V")) {
    throwFormatError(R"(Method "{}" in class {} has illegal signature "{}")", nameText, file_.name(),
                     pool().text(descriptor));
  }
  return facts_[descriptor].parameterSlots;
}

// Each round follows references only into the entries that the rounds before it have checked.
void ConstantChecker::checkAllConstants() {
  const uint32_t size = pool().size();
  for (uint32_t index = 1; index < size; ++index) checkOwnShape(index);
  for (uint32_t index = 1; index < size; ++index) checkMemberReference(index);
  for (uint32_t index = 1; index < size; ++index) {
    if (pool().tag(index) == ConstantTag::MethodHandle) checkMethodHandle(index);
  }
}

void ConstantChecker::checkOwnShape(uint16_t index) {
  const ConstantTag tag = pool().tag(index);
  if (tag >= ConstantTag::Module) fail("Unknown constant tag {}", std::to_underlying(tag));
  if (tag >= ConstantTag::MethodHandle && !isAtLeastJava(tag == ConstantTag::Dynamic ? 11 : 7)) {
    fail("Class file version does not support constant tag {}", std::to_underlying(tag));
  }
  switch (tag) {
    case ConstantTag::Utf8:
      if (!isModifiedUtf8(pool().text(index), !isAtLeastJava(4)))
        fail("Illegal UTF8 string in constant pool");
      break;
    case ConstantTag::Class:
      if (!matches(pool().firstIndex(index), ClassName)) {
        fail(R"(Illegal class name "{}")", pool().className(index));
      }
      break;
    case ConstantTag::String: expect(pool().firstIndex(index), ConstantTag::Utf8); break;
    case ConstantTag::MethodType:
      if (!matches(pool().firstIndex(index), MethodType)) {
        fail(R"(Illegal method type "{}")", pool().methodType(index));
      }
      break;
    case ConstantTag::NameAndType: {
      const uint16_t descriptor = expect(pool().secondIndex(index), ConstantTag::Utf8);
      if (pool().text(descriptor).starts_with('(')) {
        checkMethod(pool().firstIndex(index), descriptor);
      } else {
        checkField(pool().firstIndex(index), descriptor);
      }
      break;
    }
    default: break;
  }
}

void ConstantChecker::checkMemberReference(uint16_t index) {
  using enum ConstantTag;
  const ConstantTag tag = pool().tag(index);
  if (tag == Dynamic || tag == InvokeDynamic) {
    bootstrapMethodsNeeded_ = std::max(bootstrapMethodsNeeded_, pool().bootstrapIndex(index) + 1U);
  } else if (tag == Field || tag == Method || tag == InterfaceMethod) {
    expect(pool().memberClassIndex(index), Class);
  } else {
    return;
  }
  const uint16_t nameAndType = expect(pool().secondIndex(index), NameAndType);
  const uint16_t name = pool().firstIndex(nameAndType);
  if (tag == Field || tag == Dynamic) {
    checkField(name, pool().secondIndex(nameAndType));
    return;
  }
  checkMethod(name, pool().secondIndex(nameAndType));
  if (tag == Method && pool().text(name) == "<clinit>")
    fail("Bad method name at constant pool index {}", name);
}

void ConstantChecker::checkMethodHandle(uint16_t index) const {
  using enum ReferenceKind;
  const auto [kind, member] = pool().methodHandle(index);
  if (kind < GetField || kind > InvokeInterface)
    fail("Bad method handle kind at constant pool index {}", index);
  if (kind <= PutStatic) {
    expect(member, ConstantTag::Field, "a method handle's field");
    return;
  }
  const bool mayBeInInterface = (kind == InvokeStatic || kind == InvokeSpecial) && isAtLeastJava(8);
  const bool isInInterface =
      kind == InvokeInterface || (mayBeInInterface && pool().tag(member) == ConstantTag::InterfaceMethod);
  expect(member, isInInterface ? ConstantTag::InterfaceMethod : ConstantTag::Method,
         "a method handle's method");
  const std::string_view name = pool().member(member).name;
  if (kind == NewInvokeSpecial ? name != "<init>" : name.starts_with('<')) {
    fail("Bad {} name at constant pool index {}", kind == NewInvokeSpecial ? "constructor" : "method",
         member);
  }
}

}  // namespace demi
