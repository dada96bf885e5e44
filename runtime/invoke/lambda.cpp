#include "runtime/invoke/lambda.h"

#include <algorithm>

#include "runtime/invoke/member_name.h"
#include "runtime/jdk/boxes.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/loader/settlement.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr size_t kFixedArguments = 3;
// Leaves room for the receivers that the JDK's method handles would add.
constexpr uint32_t kMaxLambdaSlots = 250;

class LambdaReader {
 public:
  LambdaReader(JavaThread& thread, const BootstrapSite& site)
      : thread_(thread), site_(site), caller_(site.caller), pool_(site.caller.pool) {}

  std::optional<Lambda> read(bool hasOptions) {
    if (!site_.hasArgument(0, ConstantTag::MethodType) || !site_.hasArgument(1, ConstantTag::MethodHandle) ||
        !site_.hasArgument(2, ConstantTag::MethodType)) {
      return std::nullopt;
    }
    lambda_.factory = resolveSignature(thread_, caller_, site_.descriptor);
    lambda_.interfaces.push_back(lambda_.factory.result);
    lambda_.methods.push_back(signatureAt(site_.arguments[0]));
    const uint16_t handle = site_.arguments[1];
    if (!resolveAs(handle, [&] { return readImplementation(pool_.methodHandle(handle)); }))
      return std::nullopt;
    lambda_.instantiated = signatureAt(site_.arguments[2]);
    if ((hasOptions && !readOptions()) || next_ != site_.arguments.size()) return std::nullopt;
    if (!canDeclareClass() || !argumentsFit()) return std::nullopt;
    if (!std::ranges::all_of(lambda_.methods, [&](const LoadedSignature& method) { return fits(method); })) {
      return std::nullopt;
    }
    return std::move(lambda_);
  }

 private:
  // No object is made for the constant, but a failure is its failure, which other uses of it must repeat.
  bool resolveAs(uint16_t index, FunctionRef<bool()> resolve) {
    const Settlement settlement(thread_, caller_, index);
    bool isComplete = false;
    if (!settlement.attempt([&] { isComplete = resolve(); })) return resolve();
    if (isComplete) settlement.succeedWithoutValue();
    return isComplete;
  }

  LoadedSignature signatureAt(uint16_t index) {
    LoadedSignature signature;
    resolveAs(index, [&] {
      signature = resolveSignature(thread_, caller_, pool_.methodType(index));
      return true;
    });
    return signature;
  }

  bool readImplementation(ConstantPool::MethodHandle handle) {
    const ReferenceKind kind = handle.kind;
    if (isFieldKind(kind)) return false;
    Class& named = resolveClass(thread_, caller_, pool_.memberClassIndex(handle.memberIndex));
    if (named.isArray() ||
        named.isInterface() != (pool_.tag(handle.memberIndex) == ConstantTag::InterfaceMethod)) {
      return false;
    }
    const auto [name, descriptor] = pool_.member(handle.memberIndex);
    if (MethodDescriptor(descriptor).parameterSlots() > kMaxLambdaSlots) return false;
    Method& target = linkMethodAs(thread_, kind, &caller_, named, name, descriptor);
    lambda_.handleType = resolveSignature(thread_, caller_, descriptor);
    if (isSignaturePolymorphic(target)) return false;
    lambda_.kind = kind;
    lambda_.named = &named;
    lambda_.target = &target;

    const bool isForeignProtected = target.access.isProtected() && !caller_.isInSamePackage(*target.holder);
    if (kind == ReferenceKind::NewInvokeSpecial) {
      lambda_.handleType.result = &named;
      return named.isConcrete() && !isForeignProtected;
    }
    if (kind == ReferenceKind::InvokeStatic) return true;
    // The caller may make these two kinds of call on its own instances only.
    const bool isRestricted = kind == ReferenceKind::InvokeSpecial || isForeignProtected;
    std::vector<Class*>& parameters = lambda_.handleType.parameters;
    parameters.insert(parameters.begin(), isRestricted ? &caller_ : &named);
    return !isRestricted || caller_.isSubtypeOf(named);
  }

  std::optional<uint32_t> takeNumber() {
    if (!site_.hasArgument(next_, ConstantTag::Integer)) return std::nullopt;
    return pool_.bits32(site_.arguments[next_++]);
  }

  // A count, and then so many constants.
  bool takeList(ConstantTag tag, FunctionRef<void(uint16_t)> take) {
    const std::optional<uint32_t> count = takeNumber();
    if (!count) return false;
    for (uint32_t i = 0; i < *count; ++i) {
      if (!site_.hasArgument(next_, tag)) return false;
      take(site_.arguments[next_++]);
    }
    return true;
  }

  bool readOptions() {
    constexpr size_t kMaxArguments = 256;  // keeps the searches for duplicates short
    const auto addMarker = [&](uint16_t index) {
      Class* marker = &resolveClass(thread_, caller_, index);
      if (std::ranges::count(lambda_.interfaces, marker) == 0) lambda_.interfaces.push_back(marker);
    };
    const auto addBridge = [&](uint16_t index) { lambda_.methods.push_back(signatureAt(index)); };

    const std::optional<uint32_t> flags = takeNumber();
    if (!flags || site_.arguments.size() > kMaxArguments) return false;
    if ((*flags & jdk::lambda_flags::kHasMarkers) != 0 && !takeList(ConstantTag::Class, addMarker))
      return false;
    if ((*flags & jdk::lambda_flags::kHasBridges) != 0 && !takeList(ConstantTag::MethodType, addBridge))
      return false;
    lambda_.isSerializable = (*flags & jdk::lambda_flags::kIsSerializable) != 0;
    if (lambda_.isSerializable && !lambda_.extendsSerializable(thread_)) {
      lambda_.interfaces.push_back(&thread_.vm.jdk()[jdk::kSerializable]);
    }
    return true;
  }

  bool canDeclareClass() const {
    const std::string_view name = site_.name;
    const auto isOpen = [](const Class* type) {
      return type->isInterface() && !type->isHidden && !isSealed(*type);
    };
    const auto isDeclarable = [&](const LoadedSignature& method) {
      return std::ranges::count(lambda_.methods, method.descriptor, &LoadedSignature::descriptor) == 1 &&
             MethodDescriptor(method.descriptor).parameterSlots() <= kMaxLambdaSlots;
    };
    const bool mayClash = lambda_.extendsSerializable(thread_) &&
                          (name == jdk::kWriteReplaceMethod.name || name == jdk::kWriteObjectMethod.name ||
                           name == jdk::kReadObjectMethod.name);
    return !mayClash && !name.empty() && name.find_first_of(".;[/<>") == std::string_view::npos &&
           std::ranges::all_of(lambda_.interfaces, isOpen) &&
           std::ranges::all_of(lambda_.methods, isDeclarable);
  }

  static bool isAssignable(const Class& from, const Class& to) {
    return &from == &to || (!from.isPrimitive() && !to.isPrimitive() && from.isSubtypeOf(to));
  }

  // By assignment, boxing, unboxing or widening; with `mayCast`, also by a cast that could fail.
  bool adapts(const Class& from, const Class& to, bool mayCast) const {
    if (isAssignable(from, to)) return true;
    const JavaType source = javaTypeOf(from);
    if (source == JavaType::Void || javaTypeOf(to) == JavaType::Void) return false;
    if (!to.isPrimitive()) {
      return from.isPrimitive() ? loadBootClass(thread_, jdk::boxOf(source).type).isSubtypeOf(to) : mayCast;
    }
    const JavaType value = from.isPrimitive() ? source : boxedTypeOf(from);
    return value == JavaType::Reference ? mayCast : widensTo(value, to.elementType);
  }

  bool resultFits(const Class& expected) const {
    return javaTypeOf(expected) == JavaType::Void || adapts(*lambda_.handleType.result, expected, true);
  }

  bool argumentsFit() const {
    const std::vector<Class*>& captured = lambda_.factory.parameters;
    const std::vector<Class*>& passed = lambda_.instantiated.parameters;
    const std::vector<Class*>& wanted = lambda_.handleType.parameters;
    if (captured.size() + passed.size() != wanted.size()) return false;
    const bool hasReceiver = !lambda_.target->isStatic() && !lambda_.target->isConstructor();
    for (size_t i = 0; i < wanted.size(); ++i) {
      const bool isCaptured = i < captured.size();
      const Class& given = isCaptured ? *captured[i] : *passed[i - captured.size()];
      if (i == 0 && hasReceiver) {
        if (!isAssignable(given, *wanted[i])) return false;
      } else if (isCaptured ? &given != wanted[i] : !adapts(given, *wanted[i], false)) {
        return false;
      }
    }
    return resultFits(*lambda_.instantiated.result);
  }

  bool fits(const LoadedSignature& method) const {
    const auto narrows = [](const Class* from, const Class* to) { return isAssignable(*from, *to); };
    return std::ranges::equal(lambda_.instantiated.parameters, method.parameters, narrows) &&
           adapts(*lambda_.instantiated.result, *method.result, false) && resultFits(*method.result);
  }

  JavaThread& thread_;
  const BootstrapSite& site_;
  Class& caller_;
  const ConstantPool& pool_;
  size_t next_ = kFixedArguments;
  Lambda lambda_;
};

}  // namespace

bool Lambda::extendsSerializable(JavaThread& thread) const {
  const Class& serializable = thread.vm.jdk()[jdk::kSerializable];
  return std::ranges::any_of(
      interfaces, [&](const Class* type) { return type->isInterface() && type->isSubtypeOf(serializable); });
}

std::optional<Lambda> describeLambda(JavaThread& thread, const BootstrapSite& site) {
  if (site.uses(jdk::kMetafactory)) {
    return LambdaReader(thread, site).read(false);
  }
  if (site.uses(jdk::kAltMetafactory)) {
    return LambdaReader(thread, site).read(true);
  }
  return std::nullopt;
}

}  // namespace demi
