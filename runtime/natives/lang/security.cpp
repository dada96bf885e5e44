// AccessController and SecurityManager.
#include "runtime/continuations/frame_locals.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/traits.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/parts/vm.h"

namespace demi {

namespace {

// The arguments of the innermost AccessController.executePrivileged, which keeps them in its locals for this.
struct PrivilegedScope {
  static constexpr uint32_t kContextLocal = 1;
  static constexpr uint32_t kCallerLocal = 2;

  Handle context;
  Handle caller;
};

Handle domainOfMirror(JavaThread& /*thread*/, const Handle& mirror) {
  return mirror ? mirror.get<Handle>(jdkOf(mirror).protectionDomainOffset()) : Handle();
}

Handle newAccessControlContext(JavaThread& thread, std::span<const Handle> domains,
                               const std::optional<PrivilegedScope>& scope) {
  const Handle context = newInstance(thread, initializeBootClass(thread, jdk::kAccessContext));
  if (!domains.empty()) {
    setField(context, jdk::kAccessContextDomains,
             newObjectArray(thread, loadBootClass(thread, jdk::kProtectionDomain), domains));
  }
  setField(context, jdk::kAccessContextPrivilegedContext, scope ? scope->context : Handle());
  setField(context, jdk::kAccessContextIsPrivileged, scope.has_value());
  setField(context, jdk::kAccessContextIsAuthorized, true);
  return context;
}

// The protection domains on the stack, down to the caller of the innermost doPrivileged. Null stands for
// privileged code of the JDK's own.
Handle getStackAccessControlContext(JavaThread& thread) {
  std::optional<PrivilegedScope> scope;
  std::vector<Handle> domains;
  const auto add = [&](const Handle& mirror) {
    const Handle domain = domainOfMirror(thread, mirror);
    if (domain && (domains.empty() || domains.back() != domain)) domains.push_back(domain);
  };
  walkWithLocals(thread, thread.stack.top(), thread.stack.mount, [&](const FrameWithLocals& frame) {
    const Method& method = *frame.method;
    // It shares the domain of the class whose member it reaches, but stands for code of the JDK's.
    if (!isAccessorCode(method)) add(mirrorOf(thread, *method.holder));
    if (!jdk::kExecutePrivilegedAction.matches(method) &&
        !jdk::kExecutePrivilegedExceptionAction.matches(method))
      return true;
    scope = {.context = Handle(thread, frame.local(PrivilegedScope::kContextLocal).object),
             .caller = Handle(thread, frame.local(PrivilegedScope::kCallerLocal).object)};
    return false;
  });
  if (scope) add(scope->caller);
  if (domains.empty() && scope && !scope->context) return {};
  return newAccessControlContext(thread, domains, scope);
}

Handle getInheritedAccessControlContext(JavaThread& thread) {
  const Handle object(thread, thread.currentThread);
  return object ? getField(object, jdk::kThreadInheritedAccessContext) : Handle();
}

Handle getClassContext(JavaThread& thread, const Handle& self) {
  if (!getField(self, jdk::kSecurityManagerInitialized)) {
    throwNew(thread, errors::kSecurity, "security manager not initialized.");
  }
  std::vector<Handle> classes;
  walkStack(thread, [&](const JavaFrame& frame) {
    Method& method = *frame.method;
    if (!method.access.isNative() && !isSkippedByCallerChecks(method)) {
      classes.push_back(mirrorOf(thread, *method.holder));
    }
    return true;
  });
  return newObjectArray(thread, thread.vm.jdk()[jdk::kClass], classes);
}

}  // namespace

DEMI_NATIVES(AccessController, "java/security/AccessController") = {
    {"getProtectionDomain", "(Ljava/lang/Class;)Ljava/security/ProtectionDomain;", kNative<domainOfMirror>,
     jdk::kUpTo21},
    {"ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", kDoNothing, jdk::kUpTo21},
    {"getStackAccessControlContext", "()Ljava/security/AccessControlContext;",
     kNative<getStackAccessControlContext>, jdk::kUpTo21},
    {"getInheritedAccessControlContext", "()Ljava/security/AccessControlContext;",
     kNative<getInheritedAccessControlContext>, jdk::kUpTo21},
};

DEMI_NATIVES(SecurityManager, "java/lang/SecurityManager") = {
    {"getClassContext", "()[Ljava/lang/Class;", kNative<getClassContext>, jdk::kUpTo21},
};

}  // namespace demi
