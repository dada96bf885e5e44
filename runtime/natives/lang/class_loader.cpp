// ClassLoader and Module.
#include "core/model/loader.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/modules.h"
#include "runtime/loader/name_strings.h"
#include "runtime/natives/lang/assertions.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

// The flags that Lookup passes to defineClass0.
constexpr int32_t kDefineAsNestmate = 1;
constexpr int32_t kDefineAsHidden = 2;
constexpr int32_t kDefineAsStrong = 4;

Handle defineFromBytes(JavaThread& thread, const Handle& classLoader, const Handle& name,
                       ClassDefinition definition, const Handle& domain, const Handle& source) {
  const std::string internalName = internalNameOf(thread, name);
  const std::string origin = source ? abridged(thread, source) : "__JVM_DefineClass__";
  definition.name = internalName;
  definition.source = origin;
  definition.protectionDomain = domain;
  return mirrorOf(thread, defineClass(thread, loaderOf(thread, classLoader), definition));
}

Handle defineFromArray(JavaThread& thread, const Handle& classLoader, const Handle& name, const Handle& array,
                       int32_t offset, int32_t length, const Handle& domain, const Handle& source) {
  return defineFromBytes(thread, classLoader, name,
                         {.fileInHeap = checkedByteRange(thread, array, offset, length)}, domain, source);
}

Handle defineFromBuffer(JavaThread& thread, const Handle& classLoader, const Handle& name,
                        const Handle& directBuffer, int32_t offset, int32_t length, const Handle& domain,
                        const Handle& source) {
  const Bytes file(getField<const uint8_t*>(directBuffer, jdk::kBufferAddress) + offset, length);
  return defineFromBytes(thread, classLoader, name, {.file = file}, domain, source);
}

Handle defineThroughLookup(JavaThread& thread, const Handle& /*classLoader*/, const Handle& lookupClass,
                           const Handle& name, const Handle& array, int32_t offset, int32_t length,
                           const Handle& domain, bool initialize, int32_t flags, const Handle& classData) {
  const ByteRange file = checkedByteRange(thread, array, offset, length);
  if (!lookupClass) throwNew(thread, errors::kIllegalArgument, "Lookup class is null");
  Class& lookup = classOfMirror(lookupClass);
  const std::string internalName = internalNameOf(thread, name);
  const std::string origin = lookup.javaName();
  const ClassDefinition definition{
      .fileInHeap = file,
      .name = internalName,
      .source = origin,
      .protectionDomain = domain,
      .classData = classData,
      .isHidden = (flags & kDefineAsHidden) != 0,
      .group = (flags & kDefineAsStrong) != 0 ? lookup.loader->group : nullptr,
      .nestHost = (flags & kDefineAsNestmate) != 0 ? &nestHostOf(thread, lookup) : nullptr};
  Class& type = defineClass(thread, *lookup.loader, definition);
  const Handle mirror = mirrorOf(thread, type);
  if ((!type.isHidden || definition.nestHost != nullptr) && !type.isInSamePackage(lookup)) {
    throwNew(thread, errors::kIllegalArgument, "Lookup class and defined class are in different packages");
  }
  if (initialize) {
    initializeClass(thread, type);
  } else {
    linkClass(thread, type);
  }
  return mirror;
}

Handle findBootstrapClass(JavaThread& thread, const Handle& name) {
  const std::optional given = name ? toName(thread, name) : std::nullopt;
  return given ? mirrorOrNull(thread, findClass(thread, bootLoader(thread.vm), withSlashes(*given)))
               : Handle();
}

Handle findLoadedByName(JavaThread& thread, const Handle& self, const Handle& name) {
  // A loader that the VM has not met has no class, and asking costs it no metadata.
  auto* loader = self.get<Loader*>(Object::kVmPointerOffset);
  const std::optional given = name && loader != nullptr ? toName(thread, name) : std::nullopt;
  return given ? mirrorOrNull(thread, findLoadedClass(*loader, withSlashes(*given))) : Handle();
}

void defineNamedModule(JavaThread& thread, const Handle& module, bool /*isOpen*/, const Handle& /*version*/,
                       const Handle& /*location*/, const Handle& packages) {
  defineModule(thread, module, packages);
}

}  // namespace

DEMI_NATIVES(ClassLoader, "java/lang/ClassLoader") = {
    {"registerNatives", "()V", kDoNothing},
    {"defineClass0",
     "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZI"
     "Ljava/lang/Object;)Ljava/lang/Class;",
     kNative<defineThroughLookup>},
    {"defineClass1",
     "(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)"
     "Ljava/lang/Class;",
     kNative<defineFromArray>},
    {"defineClass2",
     "(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;IILjava/security/ProtectionDomain;"
     "Ljava/lang/String;)Ljava/lang/Class;",
     kNative<defineFromBuffer>},
    {"findBootstrapClass", "(Ljava/lang/String;)Ljava/lang/Class;", kNative<findBootstrapClass>},
    {"findLoadedClass0", "(Ljava/lang/String;)Ljava/lang/Class;", kNative<findLoadedByName>},
    {"retrieveDirectives", "()Ljava/lang/AssertionStatusDirectives;", kNative<retrieveAssertionDirectives>},
};

// Module keeps its own record of reads and exports, which is the one that access checks consult.
DEMI_NATIVES(Module, "java/lang/Module") = {
    {"defineModule0", "(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V",
     kNative<defineNamedModule>},
    {"addReads0", "(Ljava/lang/Module;Ljava/lang/Module;)V", kDoNothing},
    {"addExports0", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V", kDoNothing},
    {"addExportsToAll0", "(Ljava/lang/Module;Ljava/lang/String;)V", kDoNothing},
    {"addExportsToAllUnnamed0", "(Ljava/lang/Module;Ljava/lang/String;)V", kDoNothing},
};

}  // namespace demi
