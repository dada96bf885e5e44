#include "compiler/ir/facts.h"

#include <algorithm>

#include "compiler/ir/graph.h"
#include "core/model/class.h"

namespace demi::ir {
namespace {

bool hasNoSubtypes(const Class& type) {
  if (type.isArray()) return type.kind == ClassKind::PrimitiveArray || hasNoSubtypes(*type.component);
  return type.access.isFinal();
}

// Classes that are unrelated have no instance in common, unless an interface is involved.
bool involvesInterface(const Class& type) {
  return type.kind == ClassKind::ReferenceArray ? involvesInterface(*type.component) : type.isInterface();
}

ReferenceFacts either(ReferenceFacts a, ReferenceFacts b) {
  Class* common = b.type != nullptr ? a.type : nullptr;
  if (common != nullptr && common->isSubtypeOf(*b.type)) common = b.type;
  while (common != nullptr && !b.type->isSubtypeOf(*common)) common = common->super;
  return {.type = common,
          .isExact = a.isExact && b.isExact && a.type == b.type,
          .isNonNull = a.isNonNull && b.isNonNull};
}

Alias aliasAfter(Alias first, uint32_t distance) { return Alias{std::to_underlying(first) + distance}; }

}  // namespace

ReferenceFacts factsOfInstance(Class& type) { return {.type = &type, .isExact = hasNoSubtypes(type)}; }

ReferenceFacts combined(ReferenceFacts a, ReferenceFacts b) {
  const bool prefersB = !a.isExact && b.type != nullptr &&
                        (a.type == nullptr || b.isExact || b.type->isSubtypeOf(*a.type) ||
                         (!a.type->isSubtypeOf(*b.type) && a.type->isInterface()));
  ReferenceFacts result = prefersB ? b : a;
  result.isNonNull = a.isNonNull || b.isNonNull;
  return result;
}

std::optional<bool> isInstance(ReferenceFacts facts, const Class& type) {
  if (type.super == nullptr) return !type.isPrimitive();
  if (facts.type == nullptr) return std::nullopt;
  if (facts.type->isSubtypeOf(type)) return true;
  if (facts.isExact) return false;
  if (type.isSubtypeOf(*facts.type) || involvesInterface(type) || involvesInterface(*facts.type)) {
    return std::nullopt;
  }
  return false;
}

void inferFromInputs(Node& phi) {
  std::optional<ReferenceFacts> facts;
  bool mayBeNull = false;
  IntRange range{.min = INT32_MAX, .max = INT32_MIN};
  for (Node* each : phi.inputs) {
    const Node* input = current(each);
    if (input == &phi) continue;
    range = {.min = std::min(range.min, input->range.min), .max = std::max(range.max, input->range.max)};
    if (phi.type != Type::Reference || input->isConstant()) {
      mayBeNull = true;
    } else {
      facts = facts ? either(*facts, input->facts) : input->facts;
    }
  }
  if (range.min <= range.max) {
    phi.range = {.min = std::max(range.min, phi.range.min), .max = std::min(range.max, phi.range.max)};
  }
  if (!facts) return;
  facts->isNonNull &= !mayBeNull;
  phi.facts = combined(phi.facts, *facts);
}

// Fields at one offset share a class. Load elimination tells them apart by Access::field.
Access fieldAccess(const Field& field) {
  return {.field = &field,
          .offset = static_cast<int32_t>(field.offset),
          .alias = aliasAfter(Alias::FirstField, field.offset),
          .type = field.type,
          .order = field.access.isVolatile() ? MemoryOrder::Volatile : MemoryOrder::Plain};
}

// The same instructions serve arrays of bytes and of booleans.
Access elementAccess(JavaType type) {
  if (type == JavaType::Boolean) type = JavaType::Byte;
  return {.offset = Array::kDataOffset,
          .alias = aliasAfter(Alias::FirstElement, std::to_underlying(type)),
          .type = type,
          .shift = static_cast<uint8_t>(sizeShiftOf(type))};
}

Access immutableAccess(JavaType type, size_t offset) {
  return {.offset = static_cast<int32_t>(offset), .alias = Alias::Immutable, .type = type};
}

Access rawAccess(JavaType type, size_t offset, MemoryOrder order) {
  return {.offset = static_cast<int32_t>(offset), .alias = Alias::Any, .type = type, .order = order};
}

const Field& boxedField(const Class& box) {
  return *std::ranges::find_if(box.fields, [](const Field& field) { return !field.access.isStatic(); });
}

bool isArrayLength(const Node& node) {
  return node.op == Op::Load && node.input(0)->type == Type::Reference &&
         node.access == immutableAccess(JavaType::Int, Array::kLengthOffset);
}

}  // namespace demi::ir
