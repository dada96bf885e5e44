#include "runtime/jdk/traits.h"

#include "core/model/loader.h"

namespace demi {
namespace {

bool isBootClass(const Class& type, std::string_view name) {
  return type.name == name && type.loader->isBoot();
}

bool isMethodAccessor(const Class& type) {
  for (const Class* ancestor = type.super; ancestor != nullptr; ancestor = ancestor->super) {
    if (isBootClass(*ancestor, "jdk/internal/reflect/MethodAccessorImpl")) return true;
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
  return type.access.isFinal() && type.super != nullptr && isBootClass(*type.super, "java/lang/Record") &&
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
  return method.hasJdkAnnotation("Ljdk/internal/reflect/CallerSensitive;");
}

bool isHiddenFrame(const Method& method) {
  return method.holder->isHidden || method.hasJdkAnnotation("Ljdk/internal/vm/annotation/Hidden;");
}

bool isSkippedByCallerChecks(const Method& method) {
  const Class& holder = *method.holder;
  if (holder.name.starts_with("java/lang/invoke/")) {
    return method.hasJdkAnnotation("Ljava/lang/invoke/LambdaForm$Compiled;");
  }
  return (isBootClass(holder, "java/lang/reflect/Method") && method.name() == "invoke") ||
         isMethodAccessor(holder);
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
