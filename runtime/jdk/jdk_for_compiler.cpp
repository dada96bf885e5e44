#include "runtime/jdk/jdk_for_compiler.h"

#include <algorithm>
#include <array>

#include "core/model/loader.h"
#include "runtime/jdk/foreign.h"
#include "runtime/jdk/fresh.h"
#include "runtime/jdk/intrinsic_rows.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jdk/traits.h"

namespace demi {
namespace {

jdk::ClassRow rowOf(ClassRole role) {
  switch (role) {
    case ClassRole::Mirror: return jdk::kClass;
    case ClassRole::Thread: return jdk::kThread;
    case ClassRole::Cloneable: return jdk::kCloneable;
    case ClassRole::MemberName: return jdk::kMemberName;
  }
  DEMI_UNREACHABLE("no such role");
}

jdk::FieldRow rowOf(FieldRole role) {
  switch (role) {
    case FieldRole::Referent: return jdk::kReferenceReferent;
    case FieldRole::HandleForm: return jdk::kMethodHandleForm;
    case FieldRole::FormEntry: return jdk::kLambdaFormVmentry;
  }
  DEMI_UNREACHABLE("no such role");
}

const Field* fieldOf(const LoadedJdk& loaded, jdk::FieldRow row) {
  const auto [holder, name, descriptor] = loaded.nameOf(row);
  const Class* type = loaded.find(holder);
  return type != nullptr ? type->findField(name, descriptor) : nullptr;
}

// Reflection could write the final fields of these classes, but no program that works does so.
bool hasFinalsByConvention(const LoadedJdk& loaded, const Class& type) {
  // A call site's target is declared final, and changes all the same.
  if (!type.isInBootModule || type.isBootPatch() || &type == loaded.find(jdk::kCallSite)) return false;
  constexpr std::array kValueClasses{jdk::kString,  jdk::kBoolean, jdk::kCharacter, jdk::kByte,  jdk::kShort,
                                     jdk::kInteger, jdk::kLong,    jdk::kFloat,     jdk::kDouble};
  return std::ranges::any_of(kValueClasses, [&](jdk::ClassRow row) { return &type == loaded.find(row); }) ||
         type.name.starts_with(jdk::kInvokePrefix) || type.name.starts_with("sun/invoke/") ||
         type.name.starts_with(jdk::kForeignImplementationPrefix) ||
         type.name.starts_with(jdk::kReflectionPrefix) ||
         (type.name.starts_with("java/util/concurrent/atomic/") && type.name.ends_with("FieldUpdaterImpl"));
}

}  // namespace

Class* JdkForCompiler::find(ClassRole role) const { return loaded_.find(rowOf(role)); }

const Field* JdkForCompiler::find(FieldRole role) const { return fieldOf(loaded_, rowOf(role)); }

Class& JdkForCompiler::arrayClassOf(JavaType primitive) const { return loaded_.primitiveArray(primitive); }

const Field* JdkForCompiler::cacheOf(const Class& box) const {
  const Field* cache = nullptr;
  if (jdk::kCharacter.matches(box)) cache = fieldOf(loaded_, jdk::kCachedCharacters);
  if (jdk::kShort.matches(box)) cache = fieldOf(loaded_, jdk::kCachedShorts);
  if (jdk::kInteger.matches(box)) cache = fieldOf(loaded_, jdk::kCachedIntegers);
  if (jdk::kLong.matches(box)) cache = fieldOf(loaded_, jdk::kCachedLongs);
  // The compiler counts on what the cache holds, and a patch may fill it otherwise.
  return cache != nullptr && !cache->holder->isBootPatch() ? cache : nullptr;
}

bool JdkForCompiler::is(FieldRole role, const Field& field) const { return rowOf(role).matches(field); }

bool JdkForCompiler::mayBe(FieldRole role, std::string_view fieldName) const {
  return loaded_.nameOf(rowOf(role)).name == fieldName;
}

// The trusted finals, less System's, which setOut and its like write, and with some more.
bool JdkForCompiler::isFoldableFinal(const Field& field) const {
  if (!field.access.isFinal() || field.holder == loaded_.find(jdk::kSystem)) return false;
  if (field.access.isStatic() && (jdk::isInitializedAgain(*field.holder) || jdk::isOrderOfSets(field)))
    return false;
  // What the VM fills in as it makes a mirror.
  if (jdk::kClassComponentType.matches(field) || jdk::kClassModifiers.matches(field) ||
      jdk::kClassIsPrimitive.matches(field))
    return true;
  return isTrustedFinal(field) || hasFinalsByConvention(loaded_, *field.holder);
}

bool JdkForCompiler::isStable(const Field& field) const {
  return field.hasJdkAnnotation(jdk::kStable.descriptor());
}

bool JdkForCompiler::has(MethodTrait trait, const Method& method) const {
  switch (trait) {
    case MethodTrait::AlwaysInlined:
      return method.name() == jdk::kSwitchCodeName || isAccessorCode(method) ||
             method.hasJdkAnnotation(jdk::kForceInline.descriptor());
    case MethodTrait::NeverInlined: return method.hasJdkAnnotation(jdk::kDontInline.descriptor());
    case MethodTrait::CallerSensitive: return isCallerSensitive(method);
    case MethodTrait::SkippedByCallerChecks: return isSkippedByCallerChecks(method);
    case MethodTrait::WritesFinalFields: return isAccessorCode(method);
  }
  DEMI_UNREACHABLE("no such trait");
}

std::optional<Intrinsic> JdkForCompiler::intrinsicOf(const Method& method) const {
  return jdk::findIntrinsic(method, loaded_.version());
}

std::optional<UnsafeAccessor> JdkForCompiler::unsafeAccessorOf(const Method& method) const {
  return jdk::parseUnsafeAccessor(method.name(), method.descriptor());
}

bool JdkForCompiler::implementsHandles(std::string_view className) const {
  return className.starts_with(jdk::kInvokePrefix);
}

bool JdkForCompiler::isSegment(std::string_view descriptor) const {
  return descriptor == jdk::kSegmentDescriptor;
}

bool JdkForCompiler::mayBeSignaturePolymorphic(std::string_view methodName) const {
  return std::ranges::any_of(std::array{jdk::kMethodHandle, jdk::kVarHandle}, [&](jdk::ClassRow holder) {
    const Class* type = loaded_.find(holder);
    return type == nullptr || std::ranges::any_of(type->methods, [&](const Method& method) {
             return method.access.isNative() && method.name() == methodName;
           });
  });
}

}  // namespace demi
