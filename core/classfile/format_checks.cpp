#include "core/classfile/format_checks.h"

#include <unordered_set>

#include "core/classfile/attribute_checks.h"
#include "core/classfile/specified_names.h"

namespace demi {
namespace {

constexpr uint16_t kVisibilityFlags = AccessFlags::kPublic | AccessFlags::kPrivate | AccessFlags::kProtected;

bool hasSeveral(AccessFlags access, uint16_t mask) {
  return std::popcount(static_cast<uint16_t>(access.bits & mask)) > 1;
}

class FormatChecker {
 public:
  FormatChecker(const ClassFile& file, Bytes body)
      : file_(file), constants_(file), in_(body, throwTruncatedClassFile) {}

  void run() {
    constants_.checkAllConstants();
    checkClassFlags(constants_, file_.access);
    checkHierarchy();
    in_.u2();
    for (const MemberInfo& field : file_.fields) checkField(field.access);
    in_.u2();
    for (const MemberInfo& method : file_.methods) checkMethod(method.access);
    checkAttributes(constants_, {.kind = AttributeOwner::Class, .access = file_.access}, in_);
  }

 private:
  void checkHierarchy() {
    const ConstantPool& pool = file_.pool;
    if (file_.name().starts_with('[')) constants_.fail("Bad class name");
    const std::string_view super = file_.superIndex == 0 ? "" : pool.className(file_.superIndex);
    if (super.starts_with('[')) constants_.fail("Bad superclass name");
    if (file_.access.isInterface() && super != kObjectClassName) {
      constants_.fail("Interfaces must have java.lang.Object as superclass");
    }
    for (const uint16_t index : file_.interfaceIndices) {
      if (pool.className(index).starts_with('[')) constants_.fail("Bad interface name");
      if (!declared_.insert(constants_.identityOf(pool.firstIndex(index))).second) {
        constants_.fail(R"(Duplicate interface name "{}")", pool.className(index));
      }
    }
  }

  void declare(std::string_view kind, uint16_t name, uint16_t descriptor) {
    const uint32_t key = (uint32_t{constants_.identityOf(name)} << 16) | constants_.identityOf(descriptor);
    if (!declared_.insert(key).second) {
      constants_.fail(R"(Duplicate {} name "{}" with signature "{}")", kind, file_.pool.text(name),
                      file_.pool.text(descriptor));
    }
  }

  bool areLegalFieldFlags(AccessFlags access) const {
    if (!file_.access.isInterface()) {
      return !hasSeveral(access, kVisibilityFlags) && !(access.isFinal() && access.isVolatile());
    }
    const uint16_t optional =
        AccessFlags::kSynthetic | (constants_.isAtLeastJava(5) ? 0 : AccessFlags::kEnum);
    return (access.bits & ~optional) == (AccessFlags::kPublic | AccessFlags::kStatic | AccessFlags::kFinal);
  }

  void checkField(AccessFlags access) {
    in_.u2();
    const uint16_t name = in_.u2();
    const uint16_t descriptor = in_.u2();
    if (!areLegalFieldFlags(access)) {
      throwFormatError("Illegal field modifiers in class {}: 0x{:X}", file_.name(), access.bits);
    }
    constants_.checkField(name, descriptor);
    declare("field", name, descriptor);
    checkAttributes(
        constants_,
        {.kind = AttributeOwner::Field, .access = access, .descriptor = file_.pool.text(descriptor)}, in_);
  }

  uint16_t forbiddenMethodFlags(AccessFlags access, bool isConstructor) const {
    using F = AccessFlags;
    const bool isModern = constants_.isAtLeastJava(5);
    if (isConstructor) {
      return F::kStatic | F::kFinal | F::kSynchronized | F::kNative | F::kAbstract |
             (isModern ? F::kBridge : 0);
    }
    uint16_t forbidden = 0;
    if (access.isAbstract()) {
      forbidden = F::kFinal | F::kNative | F::kStatic;
      if (isModern || !file_.access.isInterface()) forbidden |= F::kPrivate;
      if (isModern) forbidden |= F::kSynchronized | (constants_.isAtLeastJava(17) ? 0 : F::kStrict);
    }
    if (file_.access.isInterface() && isModern) {
      forbidden |= F::kProtected | F::kFinal | F::kNative | F::kSynchronized;
    }
    return forbidden;
  }

  bool areLegalMethodFlags(AccessFlags access, bool isConstructor) const {
    if (access.hasAny(forbiddenMethodFlags(access, isConstructor))) return false;
    if (!file_.access.isInterface()) return !hasSeveral(access, kVisibilityFlags);
    if (constants_.isAtLeastJava(8)) return access.isPublic() != access.isPrivate();
    return access.isPublic() && access.isAbstract();
  }

  void checkMethod(AccessFlags access) {
    in_.u2();
    const uint16_t name = in_.u2();
    const uint16_t descriptor = in_.u2();
    const std::string_view nameText = file_.pool.text(name);
    uint32_t slots = constants_.checkMethod(name, descriptor);
    if (nameText == "<clinit>") {
      if (!access.isStatic() && constants_.isAtLeastJava(7)) constants_.fail("Method <clinit> is not static");
      access.bits = AccessFlags::kStatic;
    } else if (nameText == "<init>" && file_.access.isInterface()) {
      constants_.fail("Interface cannot have a method named <init>");
    } else if (!areLegalMethodFlags(access, nameText == "<init>")) {
      throwFormatError("Method {} in class {} has illegal modifiers: 0x{:X}", nameText, file_.name(),
                       access.bits);
    }
    if (!access.isStatic()) ++slots;
    if (slots > kMaxArgumentSlots) constants_.fail("Too many arguments in method signature");
    declare("method", name, descriptor);
    checkAttributes(constants_, {.kind = AttributeOwner::Method, .access = access, .argumentSlots = slots},
                    in_);
  }

  const ClassFile& file_;
  ConstantChecker constants_;
  ByteReader in_;
  // Interfaces by name, and members by name and descriptor. No two of different kinds have the same key.
  std::unordered_set<uint32_t> declared_;
};

}  // namespace

void checkFormat(const ClassFile& file, Bytes body) { FormatChecker(file, body).run(); }

}  // namespace demi
