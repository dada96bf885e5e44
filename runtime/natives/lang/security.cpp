// AccessController and SecurityManager.
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/traits.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/parts/vm.h"

namespace demi {

// The arguments of a running AccessController.executePrivileged. The VM runs that method itself to keep them
// here, so that no stack walk has to dig locals out of frames.
struct PrivilegedScope : Pinned {
  PrivilegedScope(JavaThread& current, const Handle& givenContext, const Handle& callerClass)
      : thread(current),
        outer(std::exchange(current.privileged, this)),
        context(givenContext),
        caller(callerClass) {}
  ~PrivilegedScope() { thread.privileged = outer; }

  JavaThread& thread;
  const PrivilegedScope* outer;
  const Handle& context;
  const Handle& caller;
};

namespace {

// `kRun` is the method of one of the two interfaces for actions.
template <const auto& kRun>
Handle executePrivileged(JavaThread& thread, const Handle& action, const Handle& context,
                         const Handle& caller) {
  const PrivilegedScope scope(thread, context, caller);
  return call(thread, kRun, action);
}

Handle domainOfMirror(JavaThread& /*thread*/, const Handle& mirror) {
  return mirror ? mirror.get<Handle>(jdkOf(mirror).protectionDomainOffset()) : Handle();
}

Handle newAccessControlContext(JavaThread& thread, std::span<const Handle> domains,
                               const PrivilegedScope* scope) {
  const Handle context = newInstance(thread, initializeBootClass(thread, jdk::kAccessContext));
  if (!domains.empty()) {
    setField(context, jdk::kAccessContextDomains,
             newObjectArray(thread, loadBootClass(thread, jdk::kProtectionDomain), domains));
  }
  setField(context, jdk::kAccessContextPrivilegedContext, scope != nullptr ? scope->context : Handle());
  setField(context, jdk::kAccessContextIsPrivileged, scope != nullptr);
  setField(context, jdk::kAccessContextIsAuthorized, true);
  return context;
}

// The protection domains on the stack, down to the caller of the innermost doPrivileged. Null stands for
// privileged code of the JDK's own.
Handle getStackAccessControlContext(JavaThread& thread) {
  const PrivilegedScope* scope = thread.privileged;
  std::vector<Handle> domains;
  const auto add = [&](const Handle& mirror) {
    const Handle domain = domainOfMirror(thread, mirror);
    if (domain && (domains.empty() || domains.back() != domain)) domains.push_back(domain);
  };
  walkStack(thread, [&](const JavaFrame& frame) {
    const Method& method = *frame.method;
    // It shares the domain of the class whose member it reaches, but stands for code of the JDK's.
    if (!isAccessorCode(method)) add(mirrorOf(thread, *method.holder));
    return !jdk::kExecutePrivilegedAction.matches(method) &&
           !jdk::kExecutePrivilegedExceptionAction.matches(method);
  });
  if (scope != nullptr) add(scope->caller);
  if (domains.empty() && scope != nullptr && !scope->context) return {};
  return newAccessControlContext(thread, domains, scope);
}

Handle getInheritedAccessControlContext(JavaThread& thread) {
  const Handle object = thread.object();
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

DEMI_REPLACEMENTS(AccessController, "java/security/AccessController") = {
    {"executePrivileged",
     "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/"
     "Object;",
     kNative<executePrivileged<jdk::kPrivilegedActionRun>>, jdk::kUpTo21},
    {"executePrivileged",
     "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)"
     "Ljava/lang/Object;",
     kNative<executePrivileged<jdk::kPrivilegedExceptionActionRun>>, jdk::kUpTo21},
};

DEMI_NATIVES(SecurityManager, "java/lang/SecurityManager") = {
    {"getClassContext", "()[Ljava/lang/Class;", kNative<getClassContext>, jdk::kUpTo21},
};

}  // namespace demi
