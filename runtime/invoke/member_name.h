#pragma once

#include "core/classfile/bytecodes.h"
#include "core/model/class.h"
#include "core/model/handle.h"

// java.lang.invoke.MemberName, through which method handles name what they call. Once resolved, its VM
// pointer is a Method or a Field, which its `clazz` keeps loaded.
namespace demi {

class JavaThread;

constexpr bool isFieldKind(ReferenceKind kind) { return kind <= ReferenceKind::PutStatic; }
constexpr bool isDispatchingKind(ReferenceKind kind) {
  return kind == ReferenceKind::InvokeVirtual || kind == ReferenceKind::InvokeInterface;
}

// The instruction that a handle of this kind, which is not a field's, stands for.
Bytecode invocationFor(ReferenceKind kind);
// linkMethod, then the checks and the selection of the instruction that `kind` stands for.
Method& linkMethodAs(JavaThread& thread, ReferenceKind kind, Class* from, Class& named, std::string_view name,
                     std::string_view descriptor);
// The class that java.lang.invoke takes to declare a method that is called virtually through `named`. A class
// counts as declaring what it inherits from its interfaces.
Class& apparentHolder(const Method& method, Class& named);

inline Method& methodOfMemberName(const Handle& member) {
  return *member.get<Method*>(Object::kVmPointerOffset);
}
// nullptr unless it is a resolved field.
Field* fieldOfMemberName(const Handle& member);
ReferenceKind kindOfMemberName(const Handle& member);

// These leave the name and the type to expandMemberName.
void initMemberName(JavaThread& thread, const Handle& member, Method& method);
void initMemberName(JavaThread& thread, const Handle& member, Field& field);
void expandMemberName(JavaThread& thread, const Handle& member);

struct LookupContext {
  Class* caller = nullptr;       // null for a trusted lookup
  bool isUnconditional = false;  // the public lookup, which has no loader to constrain
  bool isSpeculative = false;    // a member that is missing is no error
};

// Throws a LinkageError, or returns false if the lookup is speculative and the member is missing.
bool resolveMemberName(JavaThread& thread, const Handle& member, const LookupContext& context);

}  // namespace demi
