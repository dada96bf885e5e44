#include "runtime/natives/reflect/members.h"

#include "runtime/jdk/traits.h"
#include "runtime/jdk/well_known.h"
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
Handle newMember(JavaThread& thread, std::string_view className, const Member& member,
                 std::span<Member> all) {
  const Class& holder = *member.holder;
  // A class may have many thousands.
  thread.poll();
  const Handle object = newBlankObject(thread, className);
  setField(object, "clazz", mirrorOf(thread, holder));
  setField(object, "slot", static_cast<int32_t>(&member - all.data()));
  setField(object, "modifiers", int32_t{member.access.bits});
  setField(object, "signature", signatureOf(thread, holder, member.attributes));
  setField(object, "annotations", annotationBytes(thread, holder, member.attributes, kAnnotations));
  return object;
}

Handle parametersOf(JavaThread& thread, const Handle& executable) {
  constexpr std::string_view kParameter = "java/lang/reflect/Parameter";
  const Method& method = reflectedMethod(executable);
  const Class& holder = *method.holder;
  const auto attribute = findAttribute(holder, method.attributes, "MethodParameters");
  if (!attribute) return {};
  AttributeReader reader(*attribute);
  const Handle parameters = newObjectArray(thread, loadBootClass(thread, kParameter), int32_t{reader.u1()});
  for (int32_t i = 0; i < parameters.length(); ++i) {
    const Handle parameter = newBlankObject(thread, kParameter);
    if (const uint16_t name = reader.u2(); name != 0) {
      const uint16_t text = checkedConstant(thread, holder, name, {ConstantTag::Utf8});
      setField(parameter, "name", newString(thread, holder.pool.text(text)));
    }
    setField(parameter, "modifiers", int32_t{reader.u2()});
    setField(parameter, "executable", executable);
    setField(parameter, "index", i);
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
  return classOfMirror(getField<Handle>(field, "clazz")).fields[getField<int32_t>(field, "slot")];
}

Method& reflectedMethod(const Handle& executable) {
  return classOfMirror(getField<Handle>(executable, "clazz")).methods[getField<int32_t>(executable, "slot")];
}

Handle newReflectedField(JavaThread& thread, Field& field) {
  const Handle object = newMember(thread, "java/lang/reflect/Field", field, field.holder->fields);
  setField(object, "name", internString(thread, field.name()));
  setField(object, "type", mirrorOfDescriptor(thread, *field.holder, field.descriptor()));
  setField(object, "trustedFinal", isTrustedFinal(field));
  return object;
}

Handle newReflectedMethod(JavaThread& thread, Method& method) {
  const Class& holder = *method.holder;
  const Handle object =
      newMember(thread, method.isConstructor() ? "java/lang/reflect/Constructor" : "java/lang/reflect/Method",
                method, holder.methods);
  setField(object, "parameterTypes", parameterTypesOf(thread, method));
  if (!method.isConstructor()) {
    const std::string_view result = MethodDescriptor(method.descriptor()).result();
    setField(object, "name", internString(thread, method.name()));
    setField(object, "returnType", mirrorOfDescriptor(thread, holder, result));
    setField(object, "annotationDefault",
             annotationBytes(thread, holder, method.attributes, "AnnotationDefault"));
  }
  setField(object, "exceptionTypes", exceptionTypesOf(thread, method));
  setField(object, "parameterAnnotations",
           annotationBytes(thread, holder, method.attributes, "RuntimeVisibleParameterAnnotations"));
  return object;
}

Handle newBlankObject(JavaThread& thread, std::string_view className) {
  Class& type = loadBootClass(thread, className);
  initializeClass(thread, type);
  return newInstance(thread, type);
}

Handle newClassArray(JavaThread& thread, std::span<Class* const> classes) {
  const Handle array =
      newObjectArray(thread, thread.vm.wellKnown()[KnownClass::Class], static_cast<int32_t>(classes.size()));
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
