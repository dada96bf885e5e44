// What java.lang.Class tells of a class's place among others: inner and enclosing classes, nests and sealing.
#include "runtime/jdk/inner_classes.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/access.h"
#include "runtime/loader/resolution.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// Whether a constant of `holder` stands for `type`. Only one that has the right name is resolved.
bool standsFor(JavaThread& thread, Class& holder, uint16_t index, const Class& type) {
  if (index == holder.thisIndex) return &holder == &type;
  return index != 0 && holder.pool.className(index) == type.name &&
         &resolveClass(thread, holder, index) == &type;
}

void checkOuterAgrees(JavaThread& thread, Class& outer, const Class& inner, bool isMember) {
  const auto agrees = [&](const InnerClass& entry) {
    return (isMember ? standsFor(thread, outer, entry.outer, outer) : entry.outer == 0) &&
           standsFor(thread, outer, entry.inner, inner);
  };
  if (!findInnerClass(outer, agrees)) {
    throwNew(thread, errors::kIncompatibleClassChange, "{} and {} disagree on InnerClasses attribute",
             outer.javaName(), inner.javaName());
  }
}

struct Enclosure {
  uint16_t type = 0;
  uint16_t method = 0;
};

Enclosure enclosureOf(const Class& type) {
  const auto attribute = findAttribute(type, type.attributes, "EnclosingMethod", kGenericsVersion);
  if (!attribute) return {};
  AttributeReader reader(*attribute);
  return {.type = reader.u2(), .method = reader.u2()};
}

int32_t classModifiers(JavaThread& /*thread*/, const Handle& mirror) {
  Class& type = classOfMirror(mirror);
  if (type.modifiers.get() == 0) type.modifiers.set(modifiersOfClass(type) + Class::kHasModifiers);
  return type.modifiers.get() - Class::kHasModifiers;
}

Handle declaredClasses(JavaThread& thread, const Handle& mirror) {
  Class& type = classOfMirror(mirror);
  std::vector<Class*> members;
  findInnerClass(type, [&](const InnerClass& entry) {
    if (standsFor(thread, type, entry.outer, type))
      members.push_back(&resolveClass(thread, type, entry.inner));
    return false;
  });
  return newClassArray(thread, members);
}

Handle declaringClass(JavaThread& thread, const Handle& mirror) {
  Class& type = classOfMirror(mirror);
  const std::optional<InnerClass> entry = ownInnerClassEntry(type);
  if (!entry) return {};
  const bool isMember = entry->outer != 0;
  const uint16_t index = isMember ? entry->outer : enclosureOf(type).type;
  if (index == 0) return {};
  Class& outer = resolveClass(thread, type, index);
  checkOuterAgrees(thread, outer, type, isMember);
  return isMember ? mirrorOf(thread, outer) : Handle();
}

Handle simpleBinaryName(JavaThread& thread, const Handle& mirror) {
  const Class& type = classOfMirror(mirror);
  const std::optional<InnerClass> entry = ownInnerClassEntry(type);
  return entry && entry->name != 0 ? internString(thread, type.pool.text(entry->name)) : Handle();
}

// The enclosing class, and the name and descriptor of the method if there is one.
Handle enclosingMethod(JavaThread& thread, const Handle& mirror) {
  Class& type = classOfMirror(mirror);
  const Enclosure enclosure = enclosureOf(type);
  if (enclosure.type == 0) return {};
  std::array<Handle, 3> parts{mirrorOf(thread, resolveClass(thread, type, enclosure.type))};
  if (enclosure.method != 0) {
    const auto [name, descriptor] = type.pool.nameAndType(enclosure.method);
    parts[1] = newString(thread, name);
    parts[2] = newString(thread, descriptor);
  }
  return newObjectArray(thread, thread.vm.jdk()[jdk::kObject], parts);
}

// The classes in a counted list of constants, without those that cannot be resolved.
std::vector<Class*> resolvableClasses(JavaThread& thread, Class& holder, Bytes list) {
  std::vector<Class*> classes;
  AttributeReader reader(list);
  for (uint16_t left = reader.u2(); left > 0; --left) {
    thread.poll();
    try {
      Class& type = resolveClass(thread, holder, reader.u2());
      if (!type.isArray()) classes.push_back(&type);
    } catch (const PendingException&) {
      const Handle exception = takePendingException(thread);
      if (isInstanceOf(exception, errors::kVirtualMachine)) throwObject(thread, exception);
    }
  }
  return classes;
}

Handle nestHost(JavaThread& thread, const Handle& mirror) {
  return mirrorOf(thread, nestHostOf(thread, classOfMirror(mirror)));
}

Handle nestMembers(JavaThread& thread, const Handle& mirror) {
  Class& host = nestHostOf(thread, classOfMirror(mirror));
  std::vector<Class*> members{&host};
  if (const auto list = findAttribute(host, host.attributes, "NestMembers", kNestsVersion)) {
    for (Class* member : resolvableClasses(thread, host, *list)) {
      thread.poll();
      if (&nestHostOf(thread, *member) == &host) members.push_back(member);
    }
  }
  return newClassArray(thread, members);
}

Handle permittedSubclasses(JavaThread& thread, const Handle& mirror) {
  Class& type = classOfMirror(mirror);
  const auto list = findAttribute(type, type.attributes, "PermittedSubclasses", kSealedVersion);
  return list ? newClassArray(thread, resolvableClasses(thread, type, *list)) : Handle();
}

}  // namespace

DEMI_NATIVES(ClassNesting, "java/lang/Class") = {
    {"getModifiers", "()I", kNative<classModifiers>, jdk::kUpTo21},
    {"getDeclaredClasses0", "()[Ljava/lang/Class;", kNative<declaredClasses>},
    {"getDeclaringClass0", "()Ljava/lang/Class;", kNative<declaringClass>},
    {"getSimpleBinaryName0", "()Ljava/lang/String;", kNative<simpleBinaryName>},
    {"getEnclosingMethod0", "()[Ljava/lang/Object;", kNative<enclosingMethod>},
    {"getNestHost0", "()Ljava/lang/Class;", kNative<nestHost>},
    {"getNestMembers0", "()[Ljava/lang/Class;", kNative<nestMembers>},
    {"getPermittedSubclasses0", "()[Ljava/lang/Class;", kNative<permittedSubclasses>},
};

}  // namespace demi
