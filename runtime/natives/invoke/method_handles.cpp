#include "runtime/invoke/member_name.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// A signature-polymorphic method leaves `member` empty, which the JDK expects.
void initFromReflection(JavaThread& thread, const Handle& member, const Handle& reflected) {
  if (isInstanceOf(reflected, jdk::kField)) {
    initMemberName(thread, member, reflectedField(reflected));
  } else if (Method& method = reflectedMethod(reflected); !isSignaturePolymorphic(method)) {
    linkClass(thread, *method.holder);
    initMemberName(thread, member, method);
  }
}

Handle resolveMember(JavaThread& thread, const Handle& member, const Handle& caller, int32_t lookupModes,
                     bool isSpeculative) {
  constexpr int32_t kUnconditional = 0x20;
  constexpr int32_t kTrusted = -1;
  const LookupContext context{
      .caller = caller ? &classOfMirror(caller) : nullptr,
      .isUnconditional = lookupModes != kTrusted && (lookupModes & kUnconditional) != 0,
      .isSpeculative = isSpeculative};
  return resolveMemberName(thread, member, context) ? member : Handle();
}

Field& resolvedField(JavaThread& thread, const Handle& member, bool isStatic) {
  Field* field = fieldOfMemberName(member);
  if (field == nullptr || field->access.isStatic() != isStatic) {
    throwNew(thread, errors::kInternal, "{}static field required", isStatic ? "" : "non-");
  }
  return *field;
}

template <bool kIsStatic>
int64_t memberFieldOffset(JavaThread& thread, const Handle& member) {
  return resolvedField(thread, member, kIsStatic).offset;
}

Handle memberFieldBase(JavaThread& thread, const Handle& member) {
  return mirrorOf(thread, *resolvedField(thread, member, true).holder);
}

// For the JDK's assertions: a field's offset and class, or a method's dispatch index and the member itself.
Handle memberVmInfo(JavaThread& thread, const Handle& member) {
  int64_t index = Method::kNotDispatched;
  Handle target = member;
  if (const Field* field = fieldOfMemberName(member)) {
    index = field->offset;
    target = mirrorOf(thread, *field->holder);
  } else if (isDispatchingKind(kindOfMemberName(member))) {
    index = methodOfMemberName(member).dispatchIndex;
  }
  const std::array info{box(thread, JavaType::Long, Slot::of(index)), target};
  return newObjectArray(thread, thread.vm.jdk()[jdk::kObject], info);
}

// Compiled code reads a call site's target like any other field, so there is nothing to invalidate.
void setCallSiteTarget(JavaThread& thread, const Handle& site, const Handle& target) {
  const NoSafepointScope noSafepoint;
  thread.heap.storeVolatile(site.object()->at<Ref>(fieldOffset(site, jdk::kCallSiteTarget)), target.ref());
}

// Only reflection gets here: a call in bytecode is linked to something else.
template <bool kIsExact>
Handle refuseReflectiveCall(JavaThread& thread) {
  throwNew(thread, errors::kUnsupportedOperation, "MethodHandle.{} cannot be invoked reflectively",
           kIsExact ? "invokeExact" : "invoke");
}

}  // namespace

DEMI_NATIVES(MethodHandleSupport, "java/lang/invoke/MethodHandleNatives") = {
    {"registerNatives", "()V", kDoNothing},
    {"init", "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V", kNative<initFromReflection>},
    {"expand", "(Ljava/lang/invoke/MemberName;)V", kNative<expandMemberName>},
    {"resolve", "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;",
     kNative<resolveMember>},
    {"objectFieldOffset", "(Ljava/lang/invoke/MemberName;)J", kNative<memberFieldOffset<false>>},
    {"staticFieldOffset", "(Ljava/lang/invoke/MemberName;)J", kNative<memberFieldOffset<true>>},
    {"staticFieldBase", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;", kNative<memberFieldBase>},
    {"getMemberVMInfo", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;", kNative<memberVmInfo>},
    {"setCallSiteTargetNormal", "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V",
     kNative<setCallSiteTarget>},
    {"setCallSiteTargetVolatile", "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V",
     kNative<setCallSiteTarget>},
    {"clearCallSiteContext", "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V", kDoNothing,
     jdk::k17},
    // Lists the VM's constants for an assertion to compare, and may list none.
    {"getNamedCon", "(I[Ljava/lang/Object;)I", kReturn<0>},
};

DEMI_NATIVES(MethodHandle, "java/lang/invoke/MethodHandle") = {
    {"invoke", "([Ljava/lang/Object;)Ljava/lang/Object;", kNative<refuseReflectiveCall<false>>},
    {"invokeExact", "([Ljava/lang/Object;)Ljava/lang/Object;", kNative<refuseReflectiveCall<true>>},
};

}  // namespace demi
