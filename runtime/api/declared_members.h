#pragma once

#include <demi/demi.h>

#include <memory>
#include <unordered_map>
#include <vector>

#include "core/base/mutex.h"
#include "core/model/class.h"
#include "core/model/slot.h"

namespace demi {

class JavaThread;

// What a demi_value must be to pass for a parameter, a result or a field.
struct DeclaredType {
  demi_type type;
  const Class* referenceType;  // for DEMI_REF

  // Loads the class, as `user` sees it.
  static DeclaredType of(JavaThread& thread, const Class& user, std::string_view descriptor);

  bool isWide() const { return type == DEMI_LONG || type == DEMI_DOUBLE; }
  // Sets `slot` to the value, zero-extended; false if that does not fit.
  bool tryAccept(const demi_vm& vm, const JavaThread& thread, const demi_value& value,
                 Slot& slot) const noexcept {
    if (value.type != type) [[unlikely]]
      return false;
    if (type == DEMI_INT || type == DEMI_FLOAT) [[likely]] {
      slot = Slot::of(value.as.i);
      return true;
    }
    if (!isWide()) return tryAcceptOther(vm, thread, value, slot);
    slot = Slot::of(value.as.j);
    return true;
  }
  // The same, but it throws an ApiError, which begins with `role` and `position`.
  Slot accept(const demi_vm& vm, const JavaThread& thread, const demi_value& value, const char* role,
              size_t position = 0) const;
  // A reference comes out as a new demi_ref.
  demi_value give(demi_vm& vm, Slot slot) const {
    return {.type = type, .as = {.j = type == DEMI_REF ? referenceId(vm, slot) : slot.as<int64_t>()}};
  }

 private:
  bool tryAcceptOther(const demi_vm& vm, const JavaThread& thread, const demi_value& value,
                      Slot& slot) const noexcept;
  static int64_t referenceId(demi_vm& vm, Slot slot);
};

demi_type publicTypeOf(JavaType type);
// Void for a number that is no demi_type.
JavaType javaTypeOf(const demi_type& type);

// A method as the host sees it: a receiver is a parameter like the others.
struct HostSignature {
  std::vector<DeclaredType> parameters;
  DeclaredType result;

  static HostSignature of(JavaThread& thread, const Method& method, bool withReceiver);
};

// Those of this name that a call through `type` can reach, without those that they override or hide.
std::vector<Method*> methodsNamed(const Class& type, std::string_view name);
// Those that fit a pattern of demi_find_method's, which may be null.
std::vector<Method*> methodsMatching(std::vector<Method*> methods, const char* pattern);
// A bridge only leads to another method, so it stays only if all are bridges.
void dropBridges(std::vector<Method*>& methods);
// Reports that there is not just one of `matches`, and lists what there is.
[[noreturn, gnu::cold]] void refuseMatches(JavaThread& thread, const Class& type, std::string_view name,
                                           const char* pattern, std::span<Method* const> matches);
// As demi_find_method describes it.
Method& matchMethod(JavaThread& thread, Class& type, std::string_view name, const char* pattern);

// A method or field that the host holds, which keeps its class loaded.
struct HeldMember : Pinned {
  HeldMember(demi_vm& owner, demi_ref mirror) : vm(owner), keptClass(mirror) {}
  virtual ~HeldMember();

  demi_vm& vm;
  demi_ref keptClass;
};

// For a method that has been found through `holder`, and whose class is linked.
demi_method* holdMethod(demi_vm& vm, JavaThread& thread, Class& holder, Method& found);
const HeldMember& heldMemberOf(const demi_method& method);
const HostSignature& hostSignatureOf(const demi_method& method);

// Those that the host has not released yet.
class Members : Pinned {
 public:
  void add(std::unique_ptr<HeldMember> member);
  // Takes nullptr too.
  static void release(const HeldMember* member);

 private:
  Mutex mutex_;
  std::unordered_map<const HeldMember*, std::unique_ptr<HeldMember>> held_;
};

}  // namespace demi

struct demi_field final : demi::HeldMember {
  demi_field(demi_vm& owner, demi_ref mirror, const demi::Field& found, demi::DeclaredType declared)
      : HeldMember(owner, mirror), field(found), type(declared) {}

  const demi::Field& field;
  demi::DeclaredType type;
};
