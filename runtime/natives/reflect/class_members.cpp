// What java.lang.Class tells of a class's members, annotations and generic signature.
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

Handle arrayOfJdkClass(JavaThread& thread, jdk::ClassRow type, std::span<const Handle> elements) {
  return newObjectArray(thread, loadBootClass(thread, type), elements);
}

Class& linkedClassOf(JavaThread& thread, const Handle& mirror) {
  Class& type = classOfMirror(mirror);
  if (!type.isLinked()) linkClass(thread, type);
  return type;
}

Handle declaredFields(JavaThread& thread, const Handle& mirror, bool publicOnly) {
  std::vector<Handle> fields;
  for (Field& field : linkedClassOf(thread, mirror).fields) {
    if (!publicOnly || field.access.isPublic()) fields.push_back(newReflectedField(thread, field));
  }
  return arrayOfJdkClass(thread, jdk::kField, fields);
}

template <bool kConstructors>
Handle declaredExecutables(JavaThread& thread, const Handle& mirror, bool publicOnly) {
  std::vector<Handle> executables;
  for (Method& method : linkedClassOf(thread, mirror).methods) {
    // Such a name is the class initializer's, or that of a method which the VM has written.
    if (method.name().starts_with('<') && !method.isConstructor()) continue;
    if (method.isConstructor() == kConstructors && (!publicOnly || method.access.isPublic())) {
      executables.push_back(newReflectedMethod(thread, method));
    }
  }
  return arrayOfJdkClass(thread, kConstructors ? jdk::kConstructor : jdk::kMethod, executables);
}

Handle readRecordComponent(JavaThread& thread, Class& record, AttributeReader& reader) {
  const std::string_view name = record.pool.text(reader.u2());
  const std::string_view descriptor = record.pool.text(reader.u2());
  const Attributes attributes(reader.position());
  for (uint16_t left = reader.u2(); left > 0; --left) {
    reader.u2();
    reader.take(reader.u4());
  }

  thread.poll();
  const Handle component = newBlankObject(thread, jdk::kRecordComponent);
  setField(component, jdk::kRecordComponentClass, mirrorOf(thread, record));
  setField(component, jdk::kRecordComponentName, internString(thread, name));
  setField(component, jdk::kRecordComponentType,
           mirrorOf(thread, loadDescriptor(thread, *record.loader, descriptor)));
  if (Method* accessor = lookUpMethod(record, name, std::string("()").append(descriptor))) {
    setField(component, jdk::kRecordComponentAccessor, newReflectedMethod(thread, *accessor));
  }
  setField(component, jdk::kRecordComponentSignature, signatureOf(thread, record, attributes));
  setField(component, jdk::kRecordComponentAnnotations,
           annotationBytes(thread, record, attributes, kAnnotations));
  setField(component, jdk::kRecordComponentTypeAnnotations,
           annotationBytes(thread, record, attributes, kTypeAnnotations));
  return component;
}

Handle recordComponents(JavaThread& thread, const Handle& mirror) {
  Class& record = classOfMirror(mirror);
  const auto attribute = findAttribute(record, record.attributes, "Record", kRecordsVersion);
  if (!attribute) return {};
  AttributeReader reader(*attribute);
  std::vector<Handle> components(reader.u2());
  for (Handle& component : components) component = readRecordComponent(thread, record, reader);
  return arrayOfJdkClass(thread, jdk::kRecordComponent, components);
}

bool isRecordClass(JavaThread& /*thread*/, const Handle& mirror) { return isRecord(classOfMirror(mirror)); }

Handle classSignature(JavaThread& thread, const Handle& mirror) {
  const Class& type = classOfMirror(mirror);
  return signatureOf(thread, type, type.attributes);
}

template <const std::string_view& kAttribute>
Handle classAnnotations(JavaThread& thread, const Handle& mirror) {
  const Class& type = classOfMirror(mirror);
  return annotationBytes(thread, type, type.attributes, kAttribute);
}

Handle constantPoolOf(JavaThread& thread, const Handle& mirror) {
  const Class& type = classOfMirror(mirror);
  if (type.isArray() || type.isPrimitive()) return {};
  const Handle pool = newBlankObject(thread, jdk::kConstantPool);
  setField(pool, jdk::kConstantPoolMirror, mirror);
  return pool;
}

}  // namespace

DEMI_NATIVES(ClassMember, "java/lang/Class") = {
    {"getDeclaredFields0", "(Z)[Ljava/lang/reflect/Field;", kNative<declaredFields>},
    {"getDeclaredMethods0", "(Z)[Ljava/lang/reflect/Method;", kNative<declaredExecutables<false>>},
    {"getDeclaredConstructors0", "(Z)[Ljava/lang/reflect/Constructor;", kNative<declaredExecutables<true>>},
    {"getRecordComponents0", "()[Ljava/lang/reflect/RecordComponent;", kNative<recordComponents>},
    {"isRecord0", "()Z", kNative<isRecordClass>},
    {"getGenericSignature0", "()Ljava/lang/String;", kNative<classSignature>},
    {"getRawAnnotations", "()[B", kNative<classAnnotations<kAnnotations>>},
    {"getRawTypeAnnotations", "()[B", kNative<classAnnotations<kTypeAnnotations>>},
    {"getConstantPool", "()Ljdk/internal/reflect/ConstantPool;", kNative<constantPoolOf>},
};

}  // namespace demi
