#include "compiler/compilation.h"

#include <algorithm>

#include "compiler/ir/facts.h"
#include "core/base/flags.h"
#include "core/classfile/instruction.h"
#include "core/model/class.h"
#include "core/model/class_group.h"
#include "core/model/profile.h"

namespace demi::ir {
namespace {

bool writesFinalStatic(const Class& type, const Code& code) {
  for (uint32_t bci = 0; bci < code.bytecode.size();) {
    const Instruction instruction(code.bytecode, bci);
    if (instruction.bytecode() == Bytecode::Putstatic) {
      const auto [name, descriptor] = type.pool.member(instruction.constantIndex());
      const Field* field = type.findField(name, descriptor);
      if (field != nullptr && field->access.isFinal()) return true;
    }
    bci = instruction.next();
  }
  return false;
}

}  // namespace

Compilation::Compilation(const CompileRequest& compileRequest, CompilerHost& compilerHost)
    : request(compileRequest),
      host(compilerHost),
      flags(host.flags()),
      jdk(host.jdk()),
      graph(*request.method, request.level, request.osrBci.value_or(Graph::kNoOsr)),
      recorder(*request.method, flags.UseZeroRuns ? ZeroRuns::On : ZeroRuns::Off) {
  if (flags.LimitNativeMemory) graph.limits = kFrugalLimits;
}

bool Compilation::hasTrapped(Method& method, uint32_t bci, DeoptReason reason) {
  const MethodProfile* profile = method.body().profile.get();
  return profile != nullptr && profile->hasTrapped(bci, reason);
}

bool Compilation::mayGuess(Method& method, uint32_t bci, DeoptReason reason) const {
  return isOptimizing() && request.maySpeculate && !hasTrapped(method, bci, reason);
}

Node* Compilation::constantOf(Class& type) {
  if (!type.group->isPermanent) recorder.mention(type);
  return graph.pointer(&type);
}

Node* Compilation::constantOf(Method& method) {
  recorder.mention(method);
  return graph.pointer(&method);
}

Node* Compilation::idOf(Class& type) {
  if (!type.group->isPermanent) recorder.mention(type);
  return graph.intConstant(static_cast<int32_t>(type.id));
}

Node* Compilation::object(const Ref* root) {
  if (root == nullptr) return graph.null();
  const auto classWord = static_cast<uint32_t>(host.readBits(root, Object::kClassWordOffset, 2));
  return graph.objectConstant(root, *host.classWithId(ClassId{classWord >> Object::kClassIdShift}));
}

Node* Compilation::mirrorOf(Class& type) { return objectAt(&type.mirror); }

Class* Compilation::mirroredBy(Node* node) {
  node = unrefined(node);
  if (node->op != Op::ObjectConstant || node->facts.type->kind != ClassKind::Mirror) return nullptr;
  return std::bit_cast<Class*>(host.readBits(node->object, Object::kVmPointerOffset, 3));
}

ReferenceFacts Compilation::declaredFacts(Class& user, std::string_view descriptor) {
  if (typeOfDescriptor(descriptor) != JavaType::Reference) return {};
  // The look-up is worth its time at level 4, and otherwise for telling arrays of bytes from booleans.
  if (!isOptimizing() && descriptor != "[B") return {};
  Class* type = host.findLoadedClass(*user.loader, classNameOf(descriptor));
  if (type == nullptr) return {};
  const Class* element = type;
  while (element->kind == ClassKind::ReferenceArray) element = element->component;
  return element->isInterface() ? ReferenceFacts{} : factsOfInstance(*type);
}

Access Compilation::accessTo(const Field& field) const {
  Access access = fieldAccess(field);
  // The collector clears a referent at any safepoint.
  access.mayBeReferent = jdk.is(FieldRole::Referent, field);
  if (access.mayBeReferent && access.order == MemoryOrder::Plain) access.order = MemoryOrder::Opaque;
  return access;
}

Node* Compilation::read(const Node& object, size_t offset, JavaType type) {
  if (type == JavaType::Reference) return this->object(host.readReference(object.object, offset));
  const uint64_t bits = host.readBits(object.object, offset, sizeShiftOf(type));
  switch (type) {
    case JavaType::Byte: return graph.intConstant(static_cast<int8_t>(bits));
    case JavaType::Short: return graph.intConstant(static_cast<int16_t>(bits));
    default: return graph.constant(typeOf(type), static_cast<int64_t>(bits));
  }
}

Node* Compilation::constantLoad(const Node& object, const Node& index, const Access& access) {
  if (!index.isConstant()) return nullptr;
  if (access.field != nullptr) return constantField(object, *access.field);
  if (!object.facts.type->isArray()) return nullptr;
  if (access.alias == Alias::Immutable) return read(object, access.offset, access.type);
  return constantElement(object, index.bits, access);
}

Node* Compilation::constantField(const Node& object, const Field& field) {
  Class& holder = *field.holder;
  if (field.access.isStatic()) {
    if (!holder.isInitialized()) return nullptr;
  } else if (!object.facts.type->isSubtypeOf(holder)) {
    return nullptr;  // in code that cannot run
  }
  const bool isStable = jdk.isStable(field);
  const bool isFixed =
      jdk.isFoldableFinal(field) && (!field.access.isStatic() || keepsItsFinalStatics(holder));
  if (!isStable && !isFixed) return nullptr;

  Node* value = read(object, field.offset, field.type);
  if (!isFixed && value->isConstant(0)) return nullptr;
  if (isStable && field.descriptor().starts_with('[')) {
    stableDimensions_[value] = field.descriptor().find_first_not_of('[');
  }
  return value;
}

Node* Compilation::constantElement(const Node& array, int64_t index, const Access& access) {
  const auto stable = stableDimensions_.find(&array);
  if (stable == stableDimensions_.end() || access != elementAccess(array.facts.type->elementType))
    return nullptr;
  if (index < 0 || index >= read(array, Array::kLengthOffset, JavaType::Int)->bits) return nullptr;
  Node* value = read(array, access.offset + (index << access.shift), access.type);
  if (value->isConstant(0)) return nullptr;
  if (const size_t dimensions = stable->second; dimensions > 1) stableDimensions_[value] = dimensions - 1;
  return value;
}

// Before Java 9, any method of a class might write its final statics, and not only its initializer.
bool Compilation::keepsItsFinalStatics(Class& type) {
  constexpr uint16_t kJava9 = 53;
  if (type.isTrusted || type.majorVersion >= kJava9) return true;
  const auto [entry, isNew] = keepsFinalStatics_.try_emplace(&type);
  if (isNew) {
    entry->second = std::ranges::none_of(type.methods, [&](const Method& method) {
      const auto code = method.attributes.find(type.pool, "Code");
      return code && !method.isClassInitializer() && writesFinalStatic(type, decodeCode(*code, graph.arena));
    });
  }
  return entry->second;
}

}  // namespace demi::ir
