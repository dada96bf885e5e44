#include "runtime/loader/class_builder.h"

#include <algorithm>

#include "core/classfile/bytecodes.h"
#include "gc/heap.h"
#include "runtime/jdk/inner_classes.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/construction.h"
#include "runtime/loader/dependent_code.h"
#include "runtime/loader/dispatch_tables.h"
#include "runtime/loader/field_layout.h"
#include "runtime/loader/module_access.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

std::span<Field> buildFields(const ClassFile& file, Arena& arena) {
  const std::span fields = arena.makeArray<Field>(file.fields.size());
  std::ranges::transform(file.fields, fields.begin(), [](const MemberInfo& info) {
    return Field{.nameText = info.name,
                 .descriptorText = info.descriptor,
                 .attributes = info.attributes,
                 .access = info.access,
                 .type = typeOfDescriptor(info.descriptor.view())};
  });
  return fields;
}

void describeMethod(Method& method, const MemberInfo& info) {
  method.nameText = info.name;
  method.descriptorText = info.descriptor;
  method.attributes = info.attributes;
  method.access = info.access;
  method.signatureHash = Method::hashSignature(method.name(), method.descriptor());

  method.argumentSlots = method.isStatic() ? 0 : 1;
  auto parameter = MethodDescriptor(method.descriptor()).begin();
  for (; parameter != MethodDescriptor::end(); ++parameter) {
    method.argumentSlots += slotsOf(typeOfDescriptor(*parameter.position()));
  }
  method.resultType = typeOfDescriptor(parameter.position()[1]);
}

// An empty finalize() turns an inherited one off, and needs no call.
bool hasFinalizer(const Class& type) {
  const Method* own = type.findMethod(jdk::kFinalizeMethod.name, jdk::kFinalizeMethod.descriptor);
  if (own == nullptr || own->isStatic()) return type.super != nullptr && type.super->hasFinalizer;
  const auto attribute = own->attributes.find(type.pool, "Code");
  if (!attribute) return true;
  AttributeReader code(*attribute);
  code.take(4);
  return code.u4() != 1 || Bytecode{code.u1()} != Bytecode::Return;
}

Class& placeClass(Construction& construction, const Class& draft, std::span<Method* const> vtable) {
  auto* type = new (construction.arena().allocate(sizeof(Class) + vtable.size_bytes())) Class(draft);
  type->group = &construction.group;
  type->vtableSize = static_cast<uint32_t>(vtable.size());
  std::ranges::copy(vtable, type->vtable());
  return *type;
}

void addInterfaceTables(Construction& construction, Class& type) {
  const Vm& vm = construction.thread.vm;
  buildInterfaceTables(type, vm.classes().emptyInterfaceTable(), vm.dependentCode().interpreterEntry(),
                       construction.arena(), [&] { construction.checkIn(); });
}

}  // namespace

Class& buildClass(Construction& construction, const ClassOutline& outline) {
  JavaThread& thread = construction.thread;
  const ClassFile& file = outline.file;
  Arena& arena = construction.arena();
  Class draft = outline.draft;
  draft.majorVersion = file.majorVersion;
  draft.thisIndex = file.thisIndex;
  draft.file = outline.bytes;
  draft.pool = file.pool;
  draft.attributes = file.attributes;
  if (draft.isInterface()) draft.interfaceId = construction.takeInterfaceId();
  if (draft.isHidden) draft.name = arena.copyText(draft.name);
  draft.directInterfaces = arena.copy(draft.directInterfaces);
  draft.fields = buildFields(file, arena);
  draft.methods = arena.makeArray<Method>(file.methods.size());
  for (size_t i = 0; i < file.methods.size(); ++i) {
    thread.poll();
    describeMethod(draft.methods[i], file.methods[i]);
  }

  Class& type = placeClass(construction, draft, buildVtable(draft, draft.methods, [&] { thread.poll(); }));
  const void* interpreterEntry = thread.vm.dependentCode().interpreterEntry();
  for (Field& field : type.fields) field.holder = &type;
  for (Method& method : type.methods) {
    method.holder = &type;
    method.entry.set(interpreterEntry);
  }
  type.hasFinalizer = thread.vm.config().runsFinalizers && hasFinalizer(type);
  layOutInstance(type, outline.row, arena);
  buildDisplay(type, type.super, !type.isInterface());
  addInterfaceTables(construction, type);
  type.resolved = ResolvedConstants(file.pool, arena);
  return type;
}

Class& buildArrayClass(Construction& construction, Class& component, const Class& parent) {
  const LoadedJdk& known = construction.thread.vm.jdk();
  Class& object = known[jdk::kObject];
  Class draft{};
  draft.kind = component.isPrimitive() ? ClassKind::PrimitiveArray : ClassKind::ReferenceArray;
  draft.elementType = component.isPrimitive() ? component.elementType : JavaType::Reference;
  draft.elementShift = sizeShiftOf(draft.elementType);
  draft.state.set(ClassState::Initialized);
  draft.access.bits =
      (component.access.bits & AccessFlags::kPublic) | AccessFlags::kFinal | AccessFlags::kAbstract;
  draft.component = &component;
  draft.loader = component.loader;
  draft.super = &object;

  Arena& arena = construction.arena();
  draft.name = arena.copyText("[" + component.descriptor());
  draft.directInterfaces = arena.copy(std::array{&known[jdk::kCloneable], &known[jdk::kSerializable]});
  Class& type = placeClass(construction, draft, {object.vtable(), object.vtableSize});
  buildDisplay(type, &parent, component.isPrimitive() || component.displayIndex != Class::kNotInDisplay);
  addInterfaceTables(construction, type);
  return type;
}

Class& buildPrimitiveClass(Construction& construction, JavaType type) {
  Class draft{};
  draft.kind = ClassKind::Primitive;
  draft.elementType = type;
  draft.state.set(ClassState::Initialized);
  draft.access.bits = AccessFlags::kPublic | AccessFlags::kFinal | AccessFlags::kAbstract;
  draft.loader = &bootLoader(construction.thread.vm);
  draft.name = construction.arena().copyText(keywordOf(type));

  Class& primitive = placeClass(construction, draft, {});
  buildDisplay(primitive, nullptr, true);
  addInterfaceTables(construction, primitive);
  return primitive;
}

Handle tryNewMirror(JavaThread& thread, Class& type) {
  const LoadedJdk& known = thread.vm.jdk();
  const Class& mirrorType = known[jdk::kClass];
  const Handle module = type.isArray() ? moduleOf(thread, *type.component) : moduleOf(thread, type);
  layOutStatics(type, mirrorType.instanceSize);
  const BarePtr object(thread.vm.heap().allocateOld(thread, type.mirrorSize));
  if (!object) return {};
  const NoSafepointScope noSafepoint;
  object->classWord = Object::newClassWord(mirrorType.id);
  *object->at<Class*>(Object::kVmPointerOffset) = &type;

  const Handle mirror(thread, thread.heap.refTo(object));
  setField(mirror, jdk::kClassLoaderField, javaLoaderOf(thread, *type.loader));
  setField(mirror, jdk::kClassModule, module);
  if (type.isArray()) setField(mirror, jdk::kClassComponentType, mirrorOf(thread, *type.component));
  if (known.isAtLeast(jdk::Version::Jdk25)) {
    setField(mirror, jdk::kClassModifiers, static_cast<char16_t>(modifiersOfClass(type)));
    setField(mirror, jdk::kClassIsPrimitive, type.isPrimitive());
  }
  return mirror;
}

}  // namespace demi
