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

// As demi_find_method describes it. `pattern` may be null.
Method& matchMethod(JavaThread& thread, Class& type, std::string_view name, const char* pattern);

// A method or field that the host holds, which keeps its class loaded.
struct HeldMember : Pinned {
  HeldMember(demi_vm& owner, demi_ref mirror) : vm(owner), keptClass(mirror) {}
  virtual ~HeldMember();

  demi_vm& vm;
  demi_ref keptClass;
};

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
