#include "runtime/objects/fields.h"

#include "core/classfile/modified_utf8.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"

namespace demi {
namespace {

// The object that has the field.
BareRef ownerOfField(demi_vm& vm, JavaThread& thread, const demi_field* held, demi_ref object) {
  if (&required(held, "field").vm != &vm) refuse("The field is not one of this VM's");
  const Field& field = held->field;
  if (field.access.isStatic()) {
    initializeClass(thread, *field.holder);
    return field.holder->mirror;
  }
  if (object.id == 0)
    refuse(
        fmt::format("{}.{} is not static, and the object is null", field.holder->javaName(), field.name()));
  const DeclaredType holder{.type = DEMI_REF, .referenceType = field.holder};
  return holder.accept(vm, thread, {.type = DEMI_REF, .as = {.ref = object}}, "The object").as<BareRef>();
}

}  // namespace
}  // namespace demi

demi_error* demi_find_field(demi_vm* vm, demi_ref type, const char* name, demi_field** field) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(field, "field");
    Class& named = vm->classOf(thread, type);
    const Field& found =
        linkField(thread, nullptr, named, toModifiedUtf8(std::string_view(&required(name, "name"))), {});
    const DeclaredType declared = DeclaredType::of(thread, *found.holder, found.descriptor());
    auto held = std::make_unique<demi_field>(*vm, vm->references->add(named.mirror), found, declared);
    *field = held.get();
    vm->members.add(std::move(held));
  });
}

void demi_release_field(demi_field* field) { demi::Members::release(field); }

demi_error* demi_get_field(demi_vm* vm, const demi_field* field, demi_ref object, demi_value* value) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(value, "value");
    const BareRef owner = ownerOfField(*vm, thread, field, object);
    const Field& found = field->field;
    *value = field->type.give(
        *vm, loadValue(thread.heap, owner, found.offset, found.type, found.access.isVolatile()));
  });
}

demi_error* demi_set_field(demi_vm* vm, const demi_field* field, demi_ref object, demi_value value) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    const BareRef owner = ownerOfField(*vm, thread, field, object);
    const Field& found = field->field;
    if (found.access.isFinal()) refuse(fmt::format("{}.{} is final", found.holder->javaName(), found.name()));
    storeValue(thread.heap, owner, found.offset, found.type, found.access.isVolatile(),
               field->type.accept(*vm, thread, value, "The value"));
  });
}
