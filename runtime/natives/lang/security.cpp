// AccessController and SecurityManager.
#include "runtime/jdk/traits.h"
#include "runtime/jdk/well_known.h"
#include "runtime/loader/class_loading.h"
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

constexpr std::string_view kAccessController = "java/security/AccessController";

Handle executePrivileged(JavaThread& thread, const Handle& action, const Handle& context,
                         const Handle& caller) {
  const PrivilegedScope scope(thread, context, caller);
  return callVirtual<Handle>(thread, requireNonNull(thread, action), "run", "()Ljava/lang/Object;");
}

Handle domainOfMirror(JavaThread& /*thread*/, const Handle& mirror) {
  return mirror ? mirror.get<Handle>(kMirrorProtectionDomainOffset) : Handle();
}

Handle newAccessControlContext(JavaThread& thread, std::span<const Handle> domains,
                               const PrivilegedScope* scope) {
  Class& type = loadBootClass(thread, "java/security/AccessControlContext");
  initializeClass(thread, type);
  const Handle context = newInstance(thread, type);
  if (!domains.empty()) {
    setField(context, "context",
             newObjectArray(thread, loadBootClass(thread, "java/security/ProtectionDomain"), domains));
  }
  setField(context, "privilegedContext", scope != nullptr ? scope->context : Handle());
  setField(context, "isPrivileged", scope != nullptr);
  setField(context, "isAuthorized", true);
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
    const Class& holder = *frame.method->holder;
    add(mirrorOf(thread, holder));
    return holder.name != kAccessController || frame.method->name() != "executePrivileged";
  });
  if (scope != nullptr) add(scope->caller);
  if (domains.empty() && scope != nullptr && !scope->context) return {};
  return newAccessControlContext(thread, domains, scope);
}

Handle getInheritedAccessControlContext(JavaThread& thread) {
  const Handle object = thread.object();
  return object ? getField<Handle>(object, "inheritedAccessControlContext") : Handle();
}

Handle getClassContext(JavaThread& thread, const Handle& self) {
  if (!getField<bool>(self, "initialized")) {
    throwNew(thread, errors::kSecurity, "security manager not initialized.");
  }
  const WellKnown& known = thread.vm.wellKnown();
  std::vector<Handle> classes;
  walkStack(thread, [&](const JavaFrame& frame) {
    Method& method = *frame.method;
    if (!method.access.isNative() && !isSkippedByCallerChecks(method)) {
      classes.push_back(mirrorOf(thread, *method.holder));
    }
    return true;
  });
  return newObjectArray(thread, known[KnownClass::Class], classes);
}

}  // namespace

DEMI_NATIVES(AccessController, "java/security/AccessController") = {
    {"getProtectionDomain", "(Ljava/lang/Class;)Ljava/security/ProtectionDomain;", kNative<domainOfMirror>},
    {"ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", kDoNothing},
    {"getStackAccessControlContext", "()Ljava/security/AccessControlContext;",
     kNative<getStackAccessControlContext>},
    {"getInheritedAccessControlContext", "()Ljava/security/AccessControlContext;",
     kNative<getInheritedAccessControlContext>},
};

DEMI_REPLACEMENTS(AccessController, "java/security/AccessController") = {
    {"executePrivileged",
     "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/"
     "Object;",
     kNative<executePrivileged>},
    {"executePrivileged",
     "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)"
     "Ljava/lang/Object;",
     kNative<executePrivileged>},
};

DEMI_NATIVES(SecurityManager, "java/lang/SecurityManager") = {
    {"getClassContext", "()[Ljava/lang/Class;", kNative<getClassContext>},
};

}  // namespace demi
