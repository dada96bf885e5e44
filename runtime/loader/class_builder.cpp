#include "runtime/loader/class_builder.h"

#include <algorithm>

#include "core/classfile/bytecodes.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/dispatch_tables.h"
#include "runtime/loader/field_layout.h"
#include "runtime/loader/modules.h"
#include "runtime/support/allocation.h"
#include "runtime/support/fields.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm.h"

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
  const Method* own = type.findMethod("finalize", "()V");
  if (own == nullptr || own->isStatic()) return type.super != nullptr && type.super->hasFinalizer;
  const auto attribute = own->attributes.find(type.pool, "Code");
  if (!attribute) return true;
  AttributeReader code(*attribute);
  code.take(4);
  return code.u4() != 1 || Bytecode{code.u1()} != Bytecode::Return;
}

Class& placeClass(const Class& draft, std::span<Method* const> vtable) {
  auto* type = new (draft.loader->arena.allocate(sizeof(Class) + vtable.size_bytes())) Class(draft);
  type->vtableSize = static_cast<uint32_t>(vtable.size());
  std::ranges::copy(vtable, type->vtable());
  return *type;
}

void addInterfaceTables(Vm& vm, Class& type) {
  buildInterfaceTables(type, vm.classes().emptyInterfaceTable(), vm.tiering().interpreterEntry(),
                       type.loader->arena);
}

}  // namespace

Class& buildClass(Vm& vm, Loader& loader, const ClassOutline& outline) {
  const ClassFile& file = outline.file;
  Class draft{};
  draft.access = file.access;
  draft.loader = &loader;
  draft.super = outline.super;
  draft.majorVersion = file.majorVersion;
  draft.thisIndex = file.thisIndex;
  draft.isHidden = outline.isHidden;
  draft.isTrusted = outline.isTrusted;
  draft.file = outline.bytes;
  draft.pool = file.pool;
  draft.attributes = file.attributes;
  if (draft.isInterface()) draft.interfaceId = vm.classes().allocateInterfaceId();

  const Lock lock(loader.mutex);
  Arena& arena = loader.arena;
  draft.name = outline.isHidden ? arena.copyText(outline.name) : outline.name;
  draft.directInterfaces = arena.copy(outline.interfaces);
  draft.fields = buildFields(file, arena);
  draft.methods = arena.makeArray<Method>(file.methods.size());
  for (size_t i = 0; i < file.methods.size(); ++i) describeMethod(draft.methods[i], file.methods[i]);

  Class& type = placeClass(draft, buildVtable(draft, draft.methods));
  const void* interpreterEntry = vm.tiering().interpreterEntry();
  for (Field& field : type.fields) field.holder = &type;
  for (Method& method : type.methods) {
    method.holder = &type;
    method.entry.set(interpreterEntry);
  }
  type.hasFinalizer = hasFinalizer(type);
  layOutInstance(type, outline.known, arena);
  buildDisplay(type, type.super, !type.isInterface());
  addInterfaceTables(vm, type);
  type.resolved = ResolvedConstants(file.pool, arena);
  return type;
}

Class& buildArrayClass(Vm& vm, Class& component, const Class& parent) {
  const WellKnown& known = vm.wellKnown();
  Class& object = known[KnownClass::Object];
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

  const Lock lock(draft.loader->mutex);
  Arena& arena = draft.loader->arena;
  draft.name = arena.copyText("[" + component.descriptor());
  draft.directInterfaces =
      arena.copy(std::array{&known[KnownClass::Cloneable], &known[KnownClass::Serializable]});
  Class& type = placeClass(draft, {object.vtable(), object.vtableSize});
  buildDisplay(type, &parent, component.isPrimitive() || component.displayIndex != Class::kNotInDisplay);
  addInterfaceTables(vm, type);
  return type;
}

Class& buildPrimitiveClass(Vm& vm, JavaType type) {
  Class draft{};
  draft.kind = ClassKind::Primitive;
  draft.elementType = type;
  draft.state.set(ClassState::Initialized);
  draft.access.bits = AccessFlags::kPublic | AccessFlags::kFinal | AccessFlags::kAbstract;
  draft.loader = &bootLoader(vm);
  draft.name = keywordOf(type);

  const Lock lock(draft.loader->mutex);
  Class& primitive = placeClass(draft, {});
  buildDisplay(primitive, nullptr, true);
  addInterfaceTables(vm, primitive);
  return primitive;
}

Handle newMirror(JavaThread& thread, Class& type) {
  const WellKnown& known = thread.vm.wellKnown();
  const Class* mirrorType = known.find(KnownClass::Class);
  if (mirrorType == nullptr) return {};
  layOutStatics(type, mirrorType->instanceSize);
  Object* object = allocateObject(thread, *mirrorType, type.mirrorSize, Generation::Old);
  *object->at<Class*>(Object::kVmPointerOffset) = &type;

  const Handle mirror(thread, thread.heap.encode(object));
  mirror.set(known[KnownField::ClassClassLoader], javaLoaderOf(thread, *type.loader));
  const uint32_t moduleOffset = known[KnownField::ClassModule];
  if (type.isArray()) {
    const Handle component = mirrorOf(thread, *type.component);
    mirror.set(known[KnownField::ClassComponentType], component);
    mirror.set(moduleOffset, component.get<Handle>(moduleOffset));
  } else if (!type.isPrimitive()) {
    mirror.set(moduleOffset, moduleOfPackage(thread, *type.loader, packageOf(type.name)));
  }
  return mirror;
}

}  // namespace demi
