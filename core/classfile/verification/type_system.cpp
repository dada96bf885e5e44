#include "core/classfile/verification/type_system.h"

#include <algorithm>
#include <array>

#include "core/classfile/descriptor.h"
#include "core/classfile/format.h"
#include "core/classfile/specified_names.h"

namespace demi::verification {
namespace {

using Kind = ValueType::Kind;

// These two bound memory as well as time, since what they pay for is kept until the class is done.
constexpr uint64_t kStepsPerSetMember = 16;
constexpr uint64_t kStepsPerRememberedPair = 128;
constexpr uint64_t kStepsPerLookUp = 8;
// About what an entry takes in any of the maps.
constexpr size_t kBytesPerEntry = 96;

uint64_t pairKey(ValueType first, ValueType second) { return (uint64_t{first.bits()} << 32) | second.bits(); }

uint32_t nextNumber(size_t count) {
  if (count > ValueType::kMaxPayload) throw LimitExceeded("Too many types to verify");
  return static_cast<uint32_t>(count);
}

}  // namespace

TypeSystem::TypeSystem(const ClassFile& file, Technique technique, ClassHierarchy& hierarchy,
                       WorkBudget& budget)
    : file_(file),
      technique_(technique),
      hierarchy_(hierarchy),
      budget_(budget),
      classTypes_(file.pool.size()),
      descriptorTypes_(file.pool.size()),
      answers_(file.pool.size()) {
  classNamed(kObjectClassName);
  const std::string_view hiddenName = hierarchy.hiddenName();
  thisType_ = classNamed(hiddenName.empty() ? file.name() : hiddenName);
}

ValueType TypeSystem::classNamed(std::string_view name) {
  const auto [entry, isNew] = nameNumbers_.try_emplace(name, nextNumber(names_.size()));
  if (isNew) {
    names_.push_back(name);
    budget_.hold(kBytesPerEntry);
  }
  return ValueType(Kind::Object, entry->second);
}

ValueType TypeSystem::typeOf(std::string_view descriptor) {
  const auto dimensions = static_cast<uint32_t>(descriptor.find_first_not_of('['));
  const std::string_view element = descriptor.substr(dimensions);
  if (element[0] == 'L')
    return ValueType(Kind::Object, classNamed(classNameOf(element)).payload(), dimensions);
  if (dimensions == 0) return primitiveType(element[0]);
  return ValueType(Kind::PrimitiveArray, static_cast<uint32_t>(element[0]), dimensions);
}

ValueType TypeSystem::typeOfText(uint16_t text, bool isClassName) {
  ValueType& type = isClassName ? classTypes_[text] : descriptorTypes_[text];
  if (type.isTop()) {
    const std::string_view view = file_.pool.text(text);
    if (!isClassName || view.starts_with('[')) {
      type = typeOf(view);
    } else {
      type = view == file_.name() ? thisType_ : classNamed(view);
    }
  }
  return type;
}

ValueType TypeSystem::classAt(uint16_t index) { return typeOfText(file_.pool.firstIndex(index), true); }

ValueType TypeSystem::fieldTypeAt(uint16_t index) {
  return typeOfText(file_.pool.secondIndex(file_.pool.secondIndex(index)), false);
}

const TypeSystem::MethodTypes& TypeSystem::signatureOf(std::string_view descriptor) {
  const auto [entry, isNew] = signatures_.try_emplace(descriptor.data());
  MethodTypes& signature = entry->second;
  if (isNew) {
    const MethodDescriptor method(descriptor);
    for (const std::string_view parameter : method) signature.parameters.push_back(typeOf(parameter));
    if (const std::string_view result = method.result(); result != "V") signature.result = typeOf(result);
    budget_.hold(kBytesPerEntry + (signature.parameters.capacity() * sizeof(ValueType)));
  }
  return signature;
}

std::span<const ValueType> TypeSystem::alternativesOf(const ValueType& type) const {
  return type.kind() == Kind::OneOf ? sets_[type.payload()] : std::span(&type, 1);
}

bool TypeSystem::isAssignable(ValueType from, ValueType to) {
  if (from == to || to.isTop()) return true;
  if (!from.isInitialized() || !to.isInitialized() || to == kNull) return false;
  if (from == kNull || to == kObject) return true;
  budget_.spend(kStepsPerLookUp);
  const uint64_t key = pairKey(from, to);
  if (const auto known = assignments_.find(key); known != assignments_.end()) return known->second == to;

  const std::span alternatives = alternativesOf(from);
  budget_.spend(kStepsPerRememberedPair + (kStepsPerLookUp * alternatives.size()));
  const bool result =
      std::ranges::all_of(alternatives, [&](ValueType each) { return isReferenceAssignable(each, to); });
  budget_.hold(kBytesPerEntry);
  assignments_.emplace(key, result ? to : kTop);
  return result;
}

bool TypeSystem::isReferenceAssignable(ValueType from, ValueType to) {
  while (from != to && to.isArray()) {
    if (!from.isArrayOfReferences() || !to.isArrayOfReferences()) return false;
    from = from.component();
    to = to.component();
  }
  if (from == to || to == kObject) return true;
  const std::string_view target = nameOf(to);
  if (!from.isArray()) {
    // Whether an object implements an interface is checked only when it is called.
    return hierarchy_.isInterface(target) || hierarchy_.isSubclass(nameOf(from), target);
  }
  return target == kCloneableClassName || target == kSerializableClassName ||
         (technique_ == Technique::Inference && hierarchy_.isInterface(target));
}

ValueType TypeSystem::merge(ValueType left, ValueType right) {
  if (left == right) return left;
  if (!left.isInitialized() || !right.isInitialized()) return kTop;
  if (left == kNull || right == kObject) return right;
  if (right == kNull || left == kObject) return left;
  budget_.spend(kStepsPerLookUp);
  const auto [entry, isNew] = merges_.try_emplace(pairKey(left, right));
  if (isNew) entry->second = unite(left, right);
  return entry->second;
}

ValueType TypeSystem::unite(ValueType left, ValueType right) {
  const std::span first = alternativesOf(left);
  const std::span second = alternativesOf(right);
  budget_.spend(kStepsPerRememberedPair + first.size() + second.size());
  budget_.hold(kBytesPerEntry);
  std::vector<ValueType> set;
  std::ranges::set_union(first, second, std::back_inserter(set));
  const auto [entry, isNew] = setNumbers_.try_emplace(std::move(set), nextNumber(sets_.size()));
  if (isNew) {
    budget_.spend(kStepsPerSetMember * entry->first.size());
    budget_.hold(kBytesPerEntry + (entry->first.capacity() * sizeof(ValueType)));
    sets_.emplace_back(entry->first);
  }
  return ValueType(Kind::OneOf, entry->second);
}

template <class Question>
bool TypeSystem::remembered(uint16_t index, uint8_t bit, Question ask) {
  if ((answers_[index] & bit) == 0) answers_[index] |= ask() ? bit * 3 : bit;
  return (answers_[index] & (bit * 2)) != 0;
}

bool TypeSystem::isProtectedAccess(uint16_t index) {
  return remembered(index, 1, [&] {
    const ConstantPool& pool = file_.pool;
    const std::string_view owner = pool.className(pool.memberClassIndex(index));
    const auto [name, descriptor] = pool.member(index);
    const auto kind = pool.tag(index) == ConstantTag::Field ? ClassHierarchy::MemberKind::Field
                                                            : ClassHierarchy::MemberKind::Method;
    return !owner.starts_with('[') && hierarchy_.hasSuperclassNamed(owner) &&
           hierarchy_.isProtectedInOtherPackage(kind, owner, name, descriptor);
  });
}

bool TypeSystem::isOwnField(uint16_t index) {
  return classAt(file_.pool.memberClassIndex(index)) == thisType_ && remembered(index, 4, [&] {
           const ConstantPool::NameAndType member = file_.pool.member(index);
           budget_.spend(file_.fields.size() * (1 + ((member.name.size() + member.descriptor.size()) / 64)));
           return std::ranges::any_of(file_.fields, [&](const MemberInfo& field) {
             return field.name.view() == member.name && field.descriptor.view() == member.descriptor;
           });
         });
}

bool TypeSystem::isDirectInterface(ValueType type) {
  budget_.spend(file_.interfaceIndices.size());
  return std::ranges::any_of(file_.interfaceIndices, [&](uint16_t index) { return classAt(index) == type; });
}

std::string TypeSystem::describe(ValueType type) const {
  static constexpr std::array<std::string_view, 7> kPlainNames{
      "top", "integer", "float", "double", "long", "null", "uninitializedThis"};
  const std::string brackets(type.dimensions(), '[');
  switch (type.kind()) {
    case Kind::Object:
      return type.isArray() ? fmt::format("'{}L{};'", brackets, nameOf(type))
                            : fmt::format("'{}'", nameOf(type));
    case Kind::PrimitiveArray: return fmt::format("'{}{}'", brackets, static_cast<char>(type.payload()));
    case Kind::Uninitialized: return fmt::format("uninitialized {}", type.payload());
    case Kind::ReturnAddress: return "return address";
    case Kind::OneOf: {
      const std::span set = sets_[type.payload()];
      return fmt::format("{} or {}{}", describe(set[0]), describe(set[1]), set.size() > 2 ? " or more" : "");
    }
    default: return std::string(kPlainNames[static_cast<size_t>(type.kind())]);
  }
}

}  // namespace demi::verification
