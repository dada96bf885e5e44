#include "runtime/loader/access.h"

#include "runtime/loader/module_access.h"
#include "runtime/loader/name_strings.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr uint16_t kFirstVersionWithNests = 55;

std::optional<Bytes> nestAttribute(const Class& type, std::string_view name) {
  return type.majorVersion >= kFirstVersionWithNests ? type.attributes.find(type.pool, name) : std::nullopt;
}

struct NestClaim {
  Class& host;
  std::string error;  // why the class is its own host although it names another
};

NestClaim checkNestClaim(JavaThread& thread, Class& type, Class& host) {
  const auto members = nestAttribute(host, "NestMembers");
  const bool isNear = host.isInSamePackage(type);
  if (isNear && members && listsClass(host.pool, *members, type.name)) return {.host = host};
  return {.host = type,
          .error = fmt::format(
              "Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}", type.javaName(),
              describeLoader(thread, *type.loader), host.javaName(), describeLoader(thread, *host.loader),
              isNear ? "current type is not listed as a nest member" : "types are in different packages")};
}

NestClaim findNestHost(JavaThread& thread, Class& type) {
  const auto attribute = nestAttribute(type, "NestHost");
  if (!attribute) return {.host = type};
  const uint16_t index = AttributeReader(*attribute).u2();
  try {
    return checkNestClaim(thread, type, resolveClass(thread, type, index));
  } catch (const PendingException&) {
    const Handle error = takePendingException(thread);
    if (isInstanceOf(error, errors::kVirtualMachine)) throwObject(thread, error);
    const Handle message = getField(error, jdk::kThrowableMessage);
    return {.host = type,
            .error = fmt::format("Nest host resolution of {} with host {} failed: {}{}", type.javaName(),
                                 withDots(type.pool.className(index)), error.type().javaName(),
                                 message ? ": " + abridged(thread, message) : "")};
  }
}

}  // namespace

bool listsClass(const ConstantPool& pool, Bytes attribute, std::string_view name) {
  AttributeReader reader(attribute);
  for (uint16_t left = reader.u2(); left > 0; --left) {
    if (pool.className(reader.u2()) == name) return true;
  }
  return false;
}

void checkClassAccess(JavaThread& thread, Class& from, Class& target) {
  const Class* element = &target;
  while (element->isArray()) element = element->component;
  if (from.isTrusted || element->isPrimitive() || from.isInSamePackage(*element)) return;
  if (!element->access.isPublic()) {
    throwNew(thread, errors::kIllegalAccess, "failed to access class {} from class {} ({})",
             element->javaName(), from.javaName(), describeOrigins(thread, *element, from));
  }
  if (const auto refusal = moduleRefusal(thread, from, *element)) {
    throwNew(thread, errors::kIllegalAccess, "{}", *refusal);
  }
}

bool canAccessMember(JavaThread& thread, Class& from, Class& named, Class& holder, AccessFlags access) {
  if (access.isPublic() || &from == &holder || from.isTrusted) return true;
  if (access.isPrivate()) return areNestmates(thread, from, holder);
  if (from.isInSamePackage(holder)) return true;
  if (!access.isProtected() || from.isInterface() || !from.isSubtypeOf(holder)) return false;
  return access.isStatic() || named.isSubtypeOf(from) || from.isSubtypeOf(named);
}

Class& nestHostOf(JavaThread& thread, Class& type) {
  if (Class* host = type.nestHost.get()) return *host;
  return *type.nestHost.setOnce(&findNestHost(thread, type).host);
}

bool areNestmates(JavaThread& thread, Class& a, Class& b) {
  return &a == &b || &nestHostOf(thread, a) == &nestHostOf(thread, b);
}

std::string describeNestErrors(JavaThread& thread, Class& a, Class& b) {
  std::string errors;
  for (Class* type : {&a, &b}) {
    const std::string error = &nestHostOf(thread, *type) == type ? findNestHost(thread, *type).error : "";
    if (!error.empty()) errors.append(errors.empty() ? ", (" : ", ").append(error);
  }
  return errors.empty() ? errors : errors + ')';
}

}  // namespace demi
