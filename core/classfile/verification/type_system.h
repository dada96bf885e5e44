#pragma once

#include <map>
#include <unordered_map>

#include "core/classfile/verification/value_type.h"
#include "core/classfile/verifier.h"
#include "core/classfile/work_budget.h"

namespace demi::verification {

enum class Technique : uint8_t { StackMaps, Inference };

// The types that one class's code mentions, and the relations between them. Each name and descriptor is read
// once, and the loader is asked each question once.
class TypeSystem {
 public:
  struct MethodTypes {
    std::vector<ValueType> parameters;  // one each, whatever their size
    std::optional<ValueType> result;
  };

  TypeSystem(const ClassFile& file, Technique technique, ClassHierarchy& hierarchy, WorkBudget& budget);

  uint16_t javaRelease() const { return hierarchy_.javaRelease(); }
  ValueType thisType() const { return thisType_; }
  ValueType classNamed(std::string_view name);
  ValueType classAt(uint16_t index);
  // Of a Field or Dynamic constant.
  ValueType fieldTypeAt(uint16_t index);
  // `descriptor` lies in the class file.
  const MethodTypes& signatureOf(std::string_view descriptor);

  bool isAssignable(ValueType from, ValueType to);
  // The least that can be said of a value that has either type. It loads no class.
  ValueType merge(ValueType left, ValueType right);
  // The members of a OneOf, or else `type` itself.
  std::span<const ValueType> alternativesOf(const ValueType& type) const;

  // Whether the member constant at `index` may be used only on instances of the checked class
  // (JVMS 4.10.1.8).
  bool isProtectedAccess(uint16_t index);
  // Whether the Field constant at `index` names a field that the checked class declares.
  bool isOwnField(uint16_t index);
  bool isDirectInterface(ValueType type);

  std::string describe(ValueType type) const;

 private:
  std::string_view nameOf(ValueType type) const { return names_[type.payload()]; }
  ValueType typeOf(std::string_view descriptor);
  ValueType typeOfText(uint16_t text, bool isClassName);
  bool isReferenceAssignable(ValueType from, ValueType to);
  ValueType unite(ValueType left, ValueType right);
  template <class Question>
  bool remembered(uint16_t index, uint8_t bit, Question ask);

  const ClassFile& file_;
  Technique technique_;
  ClassHierarchy& hierarchy_;
  WorkBudget& budget_;

  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, uint32_t> nameNumbers_;
  // By the index of a Utf8 constant, read as a class's name and as a descriptor. Top until then.
  std::vector<ValueType> classTypes_;
  std::vector<ValueType> descriptorTypes_;
  std::unordered_map<const char*, MethodTypes> signatures_;
  // By the index of a member constant: for each question a bit for "asked", and above it the answer.
  std::vector<uint8_t> answers_;

  std::map<std::vector<ValueType>, uint32_t> setNumbers_;
  std::vector<std::span<const ValueType>> sets_;
  // By pairs of types. An assignable pair maps to its target, and any other to Top.
  std::unordered_map<uint64_t, ValueType> assignments_;
  std::unordered_map<uint64_t, ValueType> merges_;
  ValueType thisType_;
};

}  // namespace demi::verification
