#include "runtime/jdk/traits.h"

#include "core/classfile/class_file.h"
#include "core/model/loader.h"
#include "runtime/jdk/boxes.h"
#include "runtime/jdk/spellings.h"

namespace demi {
namespace {

bool isMethodAccessor(const Class& type) {
  for (const Class* ancestor = type.super; ancestor != nullptr; ancestor = ancestor->super) {
    if (jdk::kMethodAccessor.matches(*ancestor)) return true;
  }
  return false;
}

}  // namespace

std::optional<Bytes> findAttribute(const Class& type, Attributes attributes, std::string_view name,
                                   uint16_t since) {
  if (type.majorVersion < since) return std::nullopt;
  return attributes.find(type.pool, name);
}

bool isRecord(const Class& type) {
  return type.access.isFinal() && type.super != nullptr && jdk::kRecord.matches(*type.super) &&
         findAttribute(type, type.attributes, "Record", kRecordsVersion);
}

bool isSealed(const Class& type) {
  return findAttribute(type, type.attributes, "PermittedSubclasses", kSealedVersion).has_value();
}

bool isTrustedFinal(const Field& field) {
  return field.access.isFinal() &&
         (field.access.isStatic() || field.holder->isHidden || isRecord(*field.holder));
}

bool isCallerSensitive(const Method& method) {
  return method.hasJdkAnnotation(jdk::kCallerSensitive.descriptor());
}

bool isHiddenFrame(const Method& method) {
  return method.holder->isHidden || method.hasJdkAnnotation(jdk::kHidden.descriptor()) ||
         (method.access.isNative() && jdk::kContinuationEnterSpecial.matches(method));
}

bool isAccessorCode(const Method& method) {
  return method.holder->isHidden && method.holder->isTrusted && method.name() == jdk::kAccessorCodeName;
}

bool isSkippedByCallerChecks(const Method& method) {
  if (isAccessorCode(method)) return true;
  const Class& holder = *method.holder;
  if (holder.name.starts_with(jdk::kInvokePrefix)) {
    return method.hasJdkAnnotation(jdk::kLambdaFormCompiled.descriptor());
  }
  return jdk::kMethodInvoke.matches(method) || isMethodAccessor(holder);
}

JavaType boxedTypeOf(const Class& type) {
  if (!type.loader->isBoot() || !type.access.isFinal()) return JavaType::Reference;
  for (size_t i = 0; i < jdk::kBoxes.size(); ++i) {
    if (type.name == jdk::kBoxes[i].type.name())
      return static_cast<JavaType>(i + std::to_underlying(JavaType::Boolean));
  }
  return JavaType::Reference;
}

jdk::ErrorRow errorFor(const BadClassFile& refusal) {
  switch (refusal.kind()) {
    case BadClassFile::Kind::Format: return errors::kClassFormat;
    case BadClassFile::Kind::Version: return errors::kUnsupportedClassVersion;
    case BadClassFile::Kind::NotAClass: return errors::kNoClassDefFound;
    default: return errors::kVerify;
  }
}

bool widensTo(JavaType from, JavaType to) {
  if (from == to) return true;
  constexpr std::string_view kAscending = "BSIJFD";
  // A char widens to whatever a short does.
  const size_t source = kAscending.find(from == JavaType::Char ? 'S' : descriptorOf(from));
  const size_t target = kAscending.find(descriptorOf(to));
  return target != std::string_view::npos && source < target;
}

}  // namespace demi
