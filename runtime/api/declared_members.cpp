#include "runtime/api/declared_members.h"

#include <algorithm>

#include "compiler/foreign_function.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/loader/class_loading.h"

namespace demi {
namespace {

bool matchesPattern(std::string_view descriptor, std::string_view pattern) {
  for (const char expected : pattern) {
    if (descriptor.empty()) return false;
    const bool isReference = descriptor[0] == 'L' || descriptor[0] == '[';
    const bool isWildcard = expected == '*' || (expected == '?' && descriptor[0] != '?');
    if (expected == '*' ? !isReference : !isWildcard && expected != descriptor[0]) return false;
    if (!isWildcard) {
      descriptor.remove_prefix(1);
      continue;
    }
    if (descriptor[0] == '(' || descriptor[0] == ')') return false;
    const size_t element = descriptor.find_first_not_of('[');
    const size_t typeLength = (descriptor[element] == 'L' ? descriptor.find(';') : element) + 1;
    descriptor.remove_prefix(typeLength);
  }
  return descriptor.empty() || pattern.ends_with(')');
}

}  // namespace

demi_type publicTypeOf(JavaType type) { return static_cast<demi_type>(TaggedValue::tagOf(type)); }

JavaType javaTypeOf(const demi_type& type) {
  // C lets any number into an enum.
  const auto number = loadUnaligned<uint32_t>(&type);
  return number < TaggedValue::kTypes.size() ? TaggedValue::kTypes[number] : JavaType::Void;
}

DeclaredType DeclaredType::of(JavaThread& thread, const Class& user, std::string_view descriptor) {
  return {.type = publicTypeOf(typeOfDescriptor(descriptor)),
          .referenceType = &loadDescriptor(thread, *user.loader, descriptor)};
}

bool DeclaredType::tryAcceptOther(const demi_vm& vm, const JavaThread& thread, const demi_value& value,
                                  Slot& slot) const noexcept {
  const NoSafepointScope noSafepoint;
  switch (type) {
    case DEMI_BOOLEAN: slot = Slot::of(value.as.b != 0); return true;
    case DEMI_BYTE: slot = Slot::of(value.as.b); return true;
    case DEMI_CHAR: slot = Slot::of(value.as.c); return true;
    case DEMI_SHORT: slot = Slot::of(value.as.s); return true;
    case DEMI_REF: break;
    default: return true;
  }
  const std::optional<BareRef> object = vm.references->find(value.as.ref);
  if (!object) return false;
  slot = Slot::of(*object);
  return *object == Ref::Null || thread.heap.classOf(*object).isSubtypeOf(*referenceType);
}

Slot DeclaredType::accept(const demi_vm& vm, const JavaThread& thread, const demi_value& value,
                          const char* role, size_t position) const {
  if (Slot slot{}; tryAccept(vm, thread, value, slot)) return slot;
  const std::string actual = value.type != type
                                 ? std::string(keywordOf(javaTypeOf(value.type)))
                                 : thread.heap.classOf(vm.references->get(value.as.ref)).javaName();
  refuse(fmt::format("{}{} is {}, not {}", role, position != 0 ? fmt::format(" {}", position) : "", actual,
                     referenceType->javaName()));
}

int64_t DeclaredType::referenceId(demi_vm& vm, Slot slot) {
  return static_cast<int64_t>(vm.references->add(slot.as<BareRef>()).id);
}

HostSignature HostSignature::of(JavaThread& thread, const Method& method, bool withReceiver) {
  const MethodDescriptor descriptor(method.descriptor());
  HostSignature signature{.result = DeclaredType::of(thread, *method.holder, descriptor.result())};
  if (withReceiver) signature.parameters.push_back({.type = DEMI_REF, .referenceType = method.holder});
  for (const std::string_view parameter : descriptor)
    signature.parameters.push_back(DeclaredType::of(thread, *method.holder, parameter));
  return signature;
}

std::vector<Method*> methodsNamed(const Class& type, std::string_view name) {
  const std::string wanted = name == "<clinit>" ? "" : toModifiedUtf8(name);
  std::vector<Method*> found;
  const auto search = [&](const Class& owner) {
    for (Method& method : owner.methods) {
      const auto isSame = [&](const Method* other) { return other->descriptor() == method.descriptor(); };
      if (method.name() == wanted && std::ranges::none_of(found, isSame)) found.push_back(&method);
    }
  };
  for (const Class* owner = &type; owner != nullptr; owner = name == "<init>" ? nullptr : owner->super)
    search(*owner);
  for (const InterfaceTable* table : type.interfaces) search(*table->interface);
  return found;
}

std::vector<Method*> methodsMatching(std::vector<Method*> methods, const char* pattern) {
  if (pattern != nullptr) {
    const std::string wanted = toModifiedUtf8(std::string_view(pattern));
    std::erase_if(methods,
                  [&](const Method* method) { return !matchesPattern(method->descriptor(), wanted); });
  }
  dropBridges(methods);
  return methods;
}

void dropBridges(std::vector<Method*>& methods) {
  const auto isBridge = [](const Method* method) { return method->access.hasAny(AccessFlags::kBridge); };
  if (!std::ranges::all_of(methods, isBridge)) std::erase_if(methods, isBridge);
}

void refuseMatches(JavaThread& thread, const Class& type, std::string_view name, const char* pattern,
                   std::span<Method* const> matches) {
  const std::vector<Method*> named = methodsNamed(type, name);
  std::string choices;
  for (const Method* method : matches.empty() ? named : matches)
    choices += fmt::format(" {}", method->descriptor());
  const std::string sought = fmt::format("{}.{}{}", type.javaName(), name, pattern != nullptr ? pattern : "");
  if (!matches.empty()) refuse(fmt::format("{} needs one of these descriptors:{}", sought, choices));
  throwNew(thread, errors::kNoSuchMethod, "{}{}{}", sought, choices.empty() ? "" : "; there is:", choices);
}

Method& matchMethod(JavaThread& thread, Class& type, std::string_view name, const char* pattern) {
  const std::vector<Method*> matches = methodsMatching(methodsNamed(type, name), pattern);
  if (matches.size() != 1) refuseMatches(thread, type, name, pattern, matches);
  linkClass(thread, *matches[0]->holder);
  return *matches[0];
}

HeldMember::~HeldMember() { vm.references->release(keptClass); }

void Members::add(std::unique_ptr<HeldMember> member) {
  const Lock lock(mutex_);
  const HeldMember* key = member.get();
  held_.emplace(key, std::move(member));
}

void Members::release(const HeldMember* member) {
  if (member == nullptr || isInheritedVm(member->vm.serial)) return;
  Members& members = member->vm.members;
  const Lock lock(members.mutex_);
  members.held_.erase(member);
}

}  // namespace demi
