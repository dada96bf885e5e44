#include "core/classfile/attribute_checks.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "core/classfile/descriptor.h"
#include "core/classfile/specified_names.h"

namespace demi {
namespace {

// One attribute that is being checked.
struct AttributeInput {
  ConstantChecker& constants;
  const AttributeOwner& owner;
  std::string_view name;
  ByteReader in;

  uint16_t index(ConstantTag tag) { return constants.expect(in.u2(), tag, name); }
  void indexOrZero(ConstantTag tag) { constants.expectOrZero(in.u2(), tag, name); }
};

struct AttributeOverrun : std::exception {};
void throwAttributeOverrun() { throw AttributeOverrun(); }

void checkEmpty(AttributeInput& /*attribute*/) {}
void checkOpaque(AttributeInput& attribute) { attribute.in.take(attribute.in.left()); }
void checkOneText(AttributeInput& attribute) { attribute.index(ConstantTag::Utf8); }
void checkOneClass(AttributeInput& attribute) { attribute.index(ConstantTag::Class); }
void checkMethodParameters(AttributeInput& attribute) { attribute.in.take(size_t{4} * attribute.in.u1()); }

void checkClassList(AttributeInput& attribute) {
  for (uint16_t left = attribute.in.u2(); left > 0; --left) checkOneClass(attribute);
}

void checkPermittedSubclasses(AttributeInput& attribute) {
  if (attribute.owner.access.isFinal()) {
    attribute.constants.fail("PermittedSubclasses attribute in final class");
  }
  checkClassList(attribute);
}

void checkEnclosingMethod(AttributeInput& attribute) {
  attribute.index(ConstantTag::Class);
  attribute.indexOrZero(ConstantTag::NameAndType);
}

ConstantTag constantTagOfField(std::string_view descriptor) {
  switch (typeOfDescriptor(descriptor)) {
    case JavaType::Long: return ConstantTag::Long;
    case JavaType::Float: return ConstantTag::Float;
    case JavaType::Double: return ConstantTag::Double;
    case JavaType::Reference:
      return descriptor == kStringDescriptor ? ConstantTag::String : ConstantTag::Invalid;
    default: return ConstantTag::Integer;
  }
}

void checkConstantValue(AttributeInput& attribute) {
  if (!attribute.owner.access.isStatic()) {
    checkOpaque(attribute);  // it means nothing there
    return;
  }
  const ConstantTag tag = attribute.constants.pool().tag(attribute.in.u2());
  if (tag == ConstantTag::Invalid || tag != constantTagOfField(attribute.owner.descriptor)) {
    attribute.constants.fail("Inconsistent constant value type");
  }
}

void checkCode(AttributeInput& attribute) {
  auto& [constants, method, name, in] = attribute;
  in.u2();
  const uint32_t maxLocals = in.u2();
  const uint32_t length = in.u4();
  if (length == 0 || length > kMaxCodeLength) constants.fail("Invalid method Code length {}", length);
  if (method.argumentSlots > maxLocals) constants.fail("Arguments can't fit into locals");
  in.take(length);
  for (uint16_t left = in.u2(); left > 0; --left) {
    const uint16_t start = in.u2();
    const uint16_t end = in.u2();
    if (start >= end || end > length) constants.fail("Illegal exception table range");
    if (in.u2() >= length) constants.fail("Illegal exception table handler");
    constants.expectOrZero(in.u2(), ConstantTag::Class, "a catch type");
  }
  checkAttributes(constants, {.kind = AttributeOwner::Code, .codeLength = length, .maxLocals = maxLocals},
                  in);
}

void checkLineNumbers(AttributeInput& attribute) {
  auto& [constants, code, name, in] = attribute;
  for (uint16_t left = in.u2(); left > 0; --left) {
    if (in.u2() >= code.codeLength) constants.fail("Invalid pc in LineNumberTable");
    in.u2();
  }
}

void checkLocalVariables(AttributeInput& attribute) {
  auto& [constants, code, name, in] = attribute;
  for (uint16_t left = in.u2(); left > 0; --left) {
    const uint32_t start = in.u2();
    const uint32_t length = in.u2();
    if (start >= code.codeLength) constants.fail("Invalid pc {} in {}", start, name);
    if (start + length > code.codeLength) constants.fail("Invalid length {} in {}", length, name);
    const uint16_t variable = attribute.index(ConstantTag::Utf8);
    const uint16_t type = attribute.index(ConstantTag::Utf8);
    uint32_t slots = 1;
    constants.checkFieldName(variable);
    if (name == "LocalVariableTable") {
      constants.checkField(variable, type);
      slots = slotsOf(typeOfDescriptor(constants.pool().text(type)));
    }
    const uint32_t local = in.u2();
    if (local + slots > code.maxLocals) constants.fail("Invalid index {} in {}", local, name);
  }
}

void checkInnerClasses(AttributeInput& attribute) {
  auto& [constants, owner, name, in] = attribute;
  std::vector<uint64_t> entries(in.u2());
  for (uint64_t& entry : entries) {
    const uint8_t* start = in.position();
    const uint16_t inner = attribute.index(ConstantTag::Class);
    const uint16_t outer = in.u2();
    constants.expectOrZero(outer, ConstantTag::Class, name);
    if (inner == outer) constants.fail("Class is both outer and inner class");
    if (outer != 0 && constants.pool().className(outer).starts_with('[')) {
      constants.fail("Outer class is an array class in InnerClasses attribute");
    }
    attribute.indexOrZero(ConstantTag::Utf8);
    constexpr uint16_t kInnerFlagMask =
        kClassFlagMask | AccessFlags::kPrivate | AccessFlags::kProtected | AccessFlags::kStatic;
    const uint16_t flags = in.u2();
    refuseModuleFlag(flags, constants.file().majorVersion, constants.file().name());
    checkClassFlags(constants, {static_cast<uint16_t>(flags & kInnerFlagMask)});
    entry = loadUnaligned<uint64_t>(start);
  }
  if (!constants.isAtLeastJava(5)) {
    checkOpaque(attribute);
    return;
  }
  std::ranges::sort(entries);
  if (std::ranges::adjacent_find(entries) != entries.end()) {
    constants.fail("Duplicate entry in InnerClasses attribute");
  }
}

bool isLoadableConstant(ConstantTag tag) {
  return (tag >= ConstantTag::Integer && tag <= ConstantTag::String) ||
         (tag >= ConstantTag::MethodHandle && tag <= ConstantTag::Dynamic);
}

void checkBootstrapMethods(AttributeInput& attribute) {
  auto& [constants, owner, name, in] = attribute;
  const uint16_t count = in.u2();
  if (count < constants.bootstrapMethodsNeeded()) constants.fail("Short length on BootstrapMethods");
  for (uint16_t left = count; left > 0; --left) {
    attribute.index(ConstantTag::MethodHandle);
    for (uint16_t arguments = in.u2(); arguments > 0; --arguments) {
      const uint16_t index = in.u2();
      if (!isLoadableConstant(constants.pool().tag(index))) {
        constants.fail("argument_index {} has bad constant type", index);
      }
    }
  }
}

void checkRecord(AttributeInput& attribute) {
  auto& [constants, owner, name, in] = attribute;
  for (uint16_t left = in.u2(); left > 0; --left) {
    const uint16_t component = in.u2();
    constants.checkField(component, in.u2());
    checkAttributes(constants, {.kind = AttributeOwner::RecordComponent}, in);
  }
}

struct AttributeRule {
  std::string_view name;
  uint8_t owners;
  uint16_t since;  // the first release of Java in whose class files it has a meaning
  void (*check)(AttributeInput&);
  bool mayRepeat = false;
};

constexpr uint8_t kMembersAndClass = AttributeOwner::Class | AttributeOwner::Field | AttributeOwner::Method;
constexpr uint8_t kDeclarations = kMembersAndClass | AttributeOwner::RecordComponent;

// In an older version an attribute may hold anything (JVMS 4.7), so whoever reads one must mind that too.
constexpr std::array kAttributeRules = std::to_array<AttributeRule>({
    {"Code", AttributeOwner::Method, 1, checkCode},
    {"LineNumberTable", AttributeOwner::Code, 1, checkLineNumbers, true},
    {"StackMapTable", AttributeOwner::Code, 6, checkOpaque},
    {"LocalVariableTable", AttributeOwner::Code, 1, checkLocalVariables, true},
    {"LocalVariableTypeTable", AttributeOwner::Code, 5, checkLocalVariables, true},
    {"Signature", kDeclarations, 5, checkOneText},
    {"Exceptions", AttributeOwner::Method, 1, checkClassList, true},
    {"ConstantValue", AttributeOwner::Field, 1, checkConstantValue},
    {"MethodParameters", AttributeOwner::Method, 1, checkMethodParameters},
    {"SourceFile", AttributeOwner::Class, 1, checkOneText},
    {"SourceDebugExtension", AttributeOwner::Class, 1, checkOpaque},
    {"InnerClasses", AttributeOwner::Class, 1, checkInnerClasses},
    {"EnclosingMethod", AttributeOwner::Class, 5, checkEnclosingMethod},
    {"BootstrapMethods", AttributeOwner::Class, 7, checkBootstrapMethods},
    {"NestHost", AttributeOwner::Class, 11, checkOneClass},
    {"NestMembers", AttributeOwner::Class, 11, checkClassList},
    {"Record", AttributeOwner::Class, 16, checkRecord},
    {"PermittedSubclasses", AttributeOwner::Class, 17, checkPermittedSubclasses},
    {"Synthetic", kMembersAndClass, 1, checkEmpty, true},
    {"Deprecated", kMembersAndClass, 1, checkEmpty, true},
    {"RuntimeVisibleAnnotations", kDeclarations, 5, checkOpaque},
    {"RuntimeInvisibleAnnotations", kDeclarations, 5, checkOpaque},
    {"RuntimeVisibleTypeAnnotations", kDeclarations, 5, checkOpaque},
    {"RuntimeInvisibleTypeAnnotations", kDeclarations, 5, checkOpaque},
    {"RuntimeVisibleParameterAnnotations", AttributeOwner::Method, 5, checkOpaque},
    {"RuntimeInvisibleParameterAnnotations", AttributeOwner::Method, 5, checkOpaque},
    {"AnnotationDefault", AttributeOwner::Method, 5, checkOpaque},
});

using AttributeSet = std::bitset<kAttributeRules.size()>;

// The table's size if there is no such rule.
constexpr size_t attributeRuleIndex(std::string_view name) {
  return std::ranges::find(kAttributeRules, name, &AttributeRule::name) - kAttributeRules.begin();
}

void checkContents(const AttributeRule& rule, AttributeInput attribute) {
  const size_t length = attribute.in.left();
  bool overran = false;
  try {
    rule.check(attribute);
  } catch (const AttributeOverrun&) {
    overran = true;
  }
  if (overran || attribute.in.left() != 0) {
    attribute.constants.fail("Wrong {} attribute length {}", rule.name, length);
  }
}

void checkCombination(const ConstantChecker& constants, const AttributeOwner& owner, AttributeSet present) {
  const auto has = [&](std::string_view name) { return present.test(attributeRuleIndex(name)); };
  if (owner.kind == AttributeOwner::Method) {
    const bool needsCode = !owner.access.hasAny(AccessFlags::kNative | AccessFlags::kAbstract);
    if (needsCode && !has("Code")) {
      constants.fail("Absent Code attribute in method that is not native or abstract");
    }
    if (!needsCode && has("Code")) constants.fail("Code attribute in native or abstract methods");
  } else if (owner.kind == AttributeOwner::Class) {
    if (constants.bootstrapMethodsNeeded() > 0 && !has("BootstrapMethods")) {
      constants.fail("Missing BootstrapMethods attribute");
    }
    if (has("NestHost") && has("NestMembers")) {
      constants.fail("Conflicting NestHost and NestMembers attributes");
    }
  }
}

}  // namespace

void checkAttributes(ConstantChecker& constants, const AttributeOwner& owner, ByteReader& in) {
  AttributeSet present;
  for (uint16_t left = in.u2(); left > 0; --left) {
    const std::string_view name =
        constants.pool().text(constants.expect(in.u2(), ConstantTag::Utf8, "an attribute's name"));
    const ByteReader contents(in.take(in.u4()), throwAttributeOverrun);
    const size_t index = attributeRuleIndex(name);
    if (index == kAttributeRules.size() || (kAttributeRules[index].owners & owner.kind) == 0) continue;
    const AttributeRule& rule = kAttributeRules[index];
    if (!constants.isAtLeastJava(rule.since)) continue;
    if (present.test(index) && !rule.mayRepeat) constants.fail("Multiple '{}' attributes", name);
    present.set(index);
    checkContents(rule, {.constants = constants, .owner = owner, .name = name, .in = contents});
  }
  checkCombination(constants, owner, present);
}

void checkClassFlags(const ConstantChecker& constants, AccessFlags access) {
  if (access.isInterface() && !constants.isAtLeastJava(6)) access.bits |= AccessFlags::kAbstract;
  bool isIllegal = access.isAbstract() ? access.isFinal() : access.isInterface();
  if (constants.isAtLeastJava(5)) {
    isIllegal |= access.hasAny(access.isInterface() ? AccessFlags::kSuper | AccessFlags::kEnum
                                                    : AccessFlags::kAnnotation);
  }
  if (isIllegal) {
    throwFormatError("Illegal class modifiers in class {}: 0x{:X}", constants.file().name(), access.bits);
  }
}

}  // namespace demi
