#include "runtime/natives/reflect/members.h"

#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

using IntField = jdk::InstanceField<JavaType::Int>;

// Field, Method and Constructor do not inherit the fields that they have in common, but each declare their
// own.
struct MemberRows {
  jdk::ClassRow type;
  jdk::ReferenceField holder;
  IntField slot;
  IntField modifiers;
  jdk::ReferenceField signature;
  jdk::ReferenceField annotations;
};

struct ExecutableRows : MemberRows {
  jdk::ReferenceField parameterTypes;
  jdk::ReferenceField exceptionTypes;
  jdk::ReferenceField parameterAnnotations;
};

constexpr MemberRows kFieldRows{jdk::kField,          jdk::kFieldClass,     jdk::kFieldSlot,
                                jdk::kFieldModifiers, jdk::kFieldSignature, jdk::kFieldAnnotations};
constexpr ExecutableRows kMethodRows{{jdk::kMethod, jdk::kMethodClass, jdk::kMethodSlot,
                                      jdk::kMethodModifiers, jdk::kMethodSignature, jdk::kMethodAnnotations},
                                     jdk::kMethodParameterTypes,
                                     jdk::kMethodExceptionTypes,
                                     jdk::kMethodParameterAnnotations};
constexpr ExecutableRows kConstructorRows{
    {jdk::kConstructor, jdk::kConstructorClass, jdk::kConstructorSlot, jdk::kConstructorModifiers,
     jdk::kConstructorSignature, jdk::kConstructorAnnotations},
    jdk::kConstructorParameterTypes,
    jdk::kConstructorExceptionTypes,
    jdk::kConstructorParameterAnnotations};

const ExecutableRows& rowsOfExecutable(const Handle& executable) {
  return isInstanceOf(executable, jdk::kMethod) ? kMethodRows : kConstructorRows;
}

Handle mirrorOfDescriptor(JavaThread& thread, const Class& holder, std::string_view descriptor) {
  return mirrorOf(thread, loadDescriptor(thread, *holder.loader, descriptor));
}

Handle parameterTypesOf(JavaThread& thread, const Method& method) {
  std::vector<Class*> types;
  for (const std::string_view parameter : MethodDescriptor(method.descriptor())) {
    types.push_back(&loadDescriptor(thread, *method.holder->loader, parameter));
  }
  return newClassArray(thread, types);
}

Handle exceptionTypesOf(JavaThread& thread, const Method& method) {
  std::vector<Class*> types;
  if (const auto attribute = findAttribute(*method.holder, method.attributes, "Exceptions")) {
    AttributeReader reader(*attribute);
    types.resize(reader.u2());
    for (Class*& type : types) type = &resolveClass(thread, *method.holder, reader.u2());
  }
  return newClassArray(thread, types);
}

template <class Member>
Handle newMember(JavaThread& thread, const MemberRows& rows, const Member& member, std::span<Member> all) {
  const Class& holder = *member.holder;
  // A class may have many thousands.
  thread.poll();
  const Handle object = newBlankObject(thread, rows.type);
  setField(object, rows.holder, mirrorOf(thread, holder));
  setField(object, rows.slot, static_cast<int32_t>(&member - all.data()));
  setField(object, rows.modifiers, int32_t{member.access.bits});
  setField(object, rows.signature, signatureOf(thread, holder, member.attributes));
  setField(object, rows.annotations, annotationBytes(thread, holder, member.attributes, kAnnotations));
  return object;
}

Handle parametersOf(JavaThread& thread, const Handle& executable) {
  const Method& method = reflectedMethod(executable);
  const Class& holder = *method.holder;
  const auto attribute = findAttribute(holder, method.attributes, "MethodParameters");
  if (!attribute) return {};
  AttributeReader reader(*attribute);
  const Handle parameters =
      newObjectArray(thread, loadBootClass(thread, jdk::kParameter), int32_t{reader.u1()});
  for (int32_t i = 0; i < parameters.length(); ++i) {
    const Handle parameter = newBlankObject(thread, jdk::kParameter);
    if (const uint16_t name = reader.u2(); name != 0) {
      const uint16_t text = checkedConstant(thread, holder, name, {ConstantTag::Utf8});
      setField(parameter, jdk::kParameterName, newString(thread, holder.pool.text(text)));
    }
    setField(parameter, jdk::kParameterModifiers, int32_t{reader.u2()});
    setField(parameter, jdk::kParameterExecutable, executable);
    setField(parameter, jdk::kParameterIndex, i);
    parameters.setElement(i, parameter);
  }
  return parameters;
}

template <auto reflected>
Handle typeAnnotationsOfMember(JavaThread& thread, const Handle& object) {
  const auto& member = reflected(object);
  return annotationBytes(thread, *member.holder, member.attributes, kTypeAnnotations);
}

}  // namespace

DEMI_NATIVES(Executable, "java/lang/reflect/Executable") = {
    {"getParameters0", "()[Ljava/lang/reflect/Parameter;", kNative<parametersOf>},
    {"getTypeAnnotationBytes0", "()[B", kNative<typeAnnotationsOfMember<reflectedMethod>>},
};

DEMI_NATIVES(Field, "java/lang/reflect/Field") = {
    {"getTypeAnnotationBytes0", "()[B", kNative<typeAnnotationsOfMember<reflectedField>>},
};

Field& reflectedField(const Handle& field) {
  return classOfMirror(getField(field, jdk::kFieldClass)).fields[getField(field, jdk::kFieldSlot)];
}

Method& reflectedMethod(const Handle& executable) {
  const ExecutableRows& rows = rowsOfExecutable(executable);
  return classOfMirror(getField(executable, rows.holder)).methods[getField(executable, rows.slot)];
}

Handle reflectedParameterTypes(const Handle& executable) {
  return getField(executable, rowsOfExecutable(executable).parameterTypes);
}

Handle newReflectedField(JavaThread& thread, Field& field) {
  const Handle object = newMember(thread, kFieldRows, field, field.holder->fields);
  setField(object, jdk::kFieldName, internString(thread, field.name()));
  setField(object, jdk::kFieldType, mirrorOfDescriptor(thread, *field.holder, field.descriptor()));
  setField(object, jdk::kFieldTrustedFinal, isTrustedFinal(field));
  return object;
}

Handle newReflectedMethod(JavaThread& thread, Method& method) {
  const Class& holder = *method.holder;
  const ExecutableRows& rows = method.isConstructor() ? kConstructorRows : kMethodRows;
  const Handle object = newMember(thread, rows, method, holder.methods);
  setField(object, rows.parameterTypes, parameterTypesOf(thread, method));
  if (!method.isConstructor()) {
    const std::string_view result = MethodDescriptor(method.descriptor()).result();
    setField(object, jdk::kMethodName, internString(thread, method.name()));
    setField(object, jdk::kMethodReturnType, mirrorOfDescriptor(thread, holder, result));
    setField(object, jdk::kMethodAnnotationDefault,
             annotationBytes(thread, holder, method.attributes, "AnnotationDefault"));
  }
  setField(object, rows.exceptionTypes, exceptionTypesOf(thread, method));
  setField(object, rows.parameterAnnotations,
           annotationBytes(thread, holder, method.attributes, "RuntimeVisibleParameterAnnotations"));
  return object;
}

Handle newBlankObject(JavaThread& thread, jdk::ClassRow type) {
  return newInstance(thread, initializeBootClass(thread, type));
}

Handle newClassArray(JavaThread& thread, std::span<Class* const> classes) {
  const Handle array =
      newObjectArray(thread, thread.vm.jdk()[jdk::kClass], static_cast<int32_t>(classes.size()));
  for (size_t i = 0; i < classes.size(); ++i) array.setElement(i, mirrorOf(thread, *classes[i]));
  return array;
}

Handle signatureOf(JavaThread& thread, const Class& type, Attributes attributes) {
  const auto attribute = findAttribute(type, attributes, "Signature", kGenericsVersion);
  return attribute ? newString(thread, type.pool.text(AttributeReader(*attribute).u2())) : Handle();
}

Handle annotationBytes(JavaThread& thread, const Class& type, Attributes attributes, std::string_view name) {
  const auto attribute = findAttribute(type, attributes, name, kGenericsVersion);
  return attribute ? newByteArray(thread, *attribute) : Handle();
}

uint16_t checkedConstant(JavaThread& thread, const Class& type, int32_t index,
                         std::initializer_list<ConstantTag> tags) {
  if (index < 0 || static_cast<uint32_t>(index) >= type.pool.size()) {
    throwNew(thread, errors::kIllegalArgument, "Constant pool index out of bounds");
  }
  bool isWanted = tags.size() == 0;
  for (const ConstantTag tag : tags) isWanted |= type.pool.tag(index) == tag;
  if (!isWanted) throwNew(thread, errors::kIllegalArgument, "Wrong type at constant pool index");
  return static_cast<uint16_t>(index);
}

}  // namespace demi
