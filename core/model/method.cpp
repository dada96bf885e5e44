#include "core/model/method.h"

#include <fmt/core.h>

#include "core/classfile/lock_balance.h"
#include "core/classfile/subroutines.h"
#include "core/model/class.h"
#include "core/model/class_group.h"

namespace demi {
namespace {

// The JDK's annotations for the VM have no elements, and no member has one with elements before them
// but for these kinds of value. No format check covers annotations, so damaged ones just end the search.
bool hasAnnotation(const Class& holder, Attributes attributes, std::string_view annotation) {
  if (!holder.isPrivileged) return false;
  const auto contents = attributes.find(holder.pool, "RuntimeVisibleAnnotations");
  if (!contents) return false;
  const auto u2At = [&](size_t at) -> uint16_t {
    return at + 2 <= contents->size() ? loadBigEndian<uint16_t>(&(*contents)[at]) : 0;
  };
  size_t at = 2;
  for (uint16_t annotations = u2At(0); annotations > 0; --annotations) {
    const uint16_t type = u2At(at);
    if (holder.pool.tag(type) != ConstantTag::Utf8) return false;
    if (holder.pool.text(type) == annotation) return true;
    uint16_t elements = u2At(at + 2);
    // An element is a name, a tag and a value.
    for (at += 4; elements > 0; --elements) {
      const int tag = u2At(at + 2) >> 8;
      if (tag == '[' || tag == '@') return false;
      at += tag == 'e' ? 7 : 5;
    }
  }
  return false;
}

std::span<const JavaType> argumentTypesOf(const Method& method, Arena& arena) {
  const MethodDescriptor descriptor(method.descriptor());
  const std::span types =
      arena.makeArray<JavaType>(descriptor.parameterCount() + (method.isStatic() ? 0 : 1));
  auto next = types.begin();
  if (!method.isStatic()) *next++ = JavaType::Reference;
  for (const std::string_view parameter : descriptor) {
    const JavaType type = typeOfDescriptor(parameter);
    *next++ = sizeShiftOf(type) < 2 ? JavaType::Int : type;
  }
  return types;
}

}  // namespace

bool Field::hasJdkAnnotation(std::string_view annotation) const {
  return hasAnnotation(*holder, attributes, annotation);
}

bool Method::hasJdkAnnotation(std::string_view annotation) const {
  return hasAnnotation(*holder, attributes, annotation);
}

const DynamicLink* MethodBody::dynamicLinkAt(uint32_t bci) const {
  const DynamicLink* link = dynamicLinks.get();
  while (link != nullptr && link->bci != bci) link = link->next;
  return link;
}

MethodBody& Method::decode() {
  ClassGroup& group = *holder->group;
  const NoSafepointLock lock(group.mutex);
  if (MethodBody* body = decoded.get()) return *body;

  auto* body = group.arena.make<MethodBody>();
  body->argumentTypes = argumentTypesOf(*this, group.arena);
  body->localCount = argumentSlots;
  if (const auto code = attributes.find(holder->pool, "Code")) {
    body->code = inlineSubroutines(decodeCode(*code, group.arena), holder->majorVersion, group.arena);
    body->localCount = body->code.maxLocals;
    body->hasUnbalancedLocks = !holder->isTrusted && !hasBalancedLocks(body->code, holder->pool);
  }
  if (access.isSynchronized()) ++body->localCount;
  decoded.set(body);
  return *body;
}

Bytes Method::lineTable() {
  Published<const Bytes*>& known = body().lineTable;
  if (const Bytes* table = known.get()) return *table;
  const std::vector encoded = body().code.encodeLineTable(holder->pool);
  ClassGroup& group = *holder->group;
  const NoSafepointLock lock(group.mutex);
  return *known.setOnce(group.arena.make<Bytes>(group.arena.copy(encoded)));
}

int32_t Method::lineNumber(uint32_t bci) {
  if (access.isNative()) return -2;
  const Code& code = body().code;
  // Past MaxMetaspaceSize, a new table is not kept.
  if (body().lineTable.get() == nullptr && holder->group->meter->isOverdrawn())
    return code.lineNumber(code.encodeLineTable(holder->pool), bci);
  return code.lineNumber(lineTable(), bci);
}

std::string Method::qualifiedName() const { return fmt::format("{}::{}", holder->javaName(), name()); }

std::string Method::sourceName() const { return sourceMethodOf(holder->name, name(), descriptor()); }

uint32_t Method::hashSignature(std::string_view name, std::string_view descriptor) {
  // Only a filter before the names are compared, so it reads little of them.
  const auto ends = static_cast<uint32_t>(name.empty() ? 0 : (name.front() * 31) + name.back());
  return static_cast<uint32_t>((name.size() << 24) ^ (descriptor.size() << 14) ^ ends);
}

}  // namespace demi
