#include "core/model/saved_metadata.h"

#include "core/base/snapshot_writer.h"
#include "core/model/class.h"
#include "core/model/profile.h"

namespace demi {
namespace {

void relocateBody(SnapshotWriter& out, const MethodBody& body) {
  const Code& code = body.code;
  out.relocate(code.bytecode, code.handlers, code.attributes, code.originalBci);
  out.relocate(body.argumentTypes, body.profile, body.dynamicLinks, body.lineTable);
  if (const MethodProfile* profile = body.profile.get()) profile->relocateIn(out);
  if (const Bytes* lines = body.lineTable.get()) out.relocate(*lines);
  for (const DynamicLink* link = body.dynamicLinks.get(); link != nullptr; link = link->next)
    out.relocate(link->target, link->appendix, link->next);
  out.setWord(&body.nativeFunction, 0);
  out.setWord(&body.foreignFunction, 0);
}

void relocateMethod(SnapshotWriter& out, Method& method, FunctionRef<void(Method&)> finish) {
  out.relocate(method.decoded, method.holder, method.nameText, method.descriptorText, method.attributes);
  out.setWord(&method.compiled, 0);
  if (const MethodBody* body = method.decoded.get()) relocateBody(out, *body);
  finish(method);
}

void relocateInterfaceTables(SnapshotWriter& out, const Class& type, FunctionRef<void(Method&)> finish) {
  for (InterfaceTable* const& slot : std::span(type.interfaceSlots, type.interfaceMask + 1))
    out.relocate(slot);
  for (InterfaceTable* const& table : type.interfaces) {
    out.relocate(table, table->interface);
    const bool isInherited = type.super != nullptr && type.super->tableFor(*table->interface) == table;
    if (type.isInterface() || isInherited) continue;
    for (const Method& declared : table->interface->methods) {
      if (declared.dispatchIndex == Method::kNotDispatched) continue;
      Method* const& selected = table->methods()[declared.dispatchIndex];
      out.relocate(selected);
      if (selected->failure != Method::Failure::None) relocateMethod(out, *selected, finish);
    }
  }
}

}  // namespace

void relocateClass(SnapshotWriter& out, Class& type, FunctionRef<void(Method&)> finish) {
  out.relocate(type.references, type.interfaceSlots, type.component, type.group, type.loader, type.name,
               type.super, type.directInterfaces, type.interfaces, type.fields, type.methods);
  out.relocate(type.firstSubclass, type.nextSibling, type.soleImplementor, type.arrayClass, type.nestHost);
  out.relocate(type.file, type.attributes);
  out.setWord(static_cast<const void*>(&type.initializer), 0);
  type.pool.relocateIn(out);
  type.resolved.relocateIn(out, type.pool);
  for (Class* const& ancestor : type.display) out.relocate(ancestor);
  for (Class* const& interface : type.directInterfaces) out.relocate(interface);
  for (Method* const& method : std::span(type.vtable(), type.vtableSize)) out.relocate(method);
  for (const Field& field : type.fields)
    out.relocate(field.holder, field.nameText, field.descriptorText, field.attributes);
  for (Method& method : type.methods) relocateMethod(out, method, finish);
  relocateInterfaceTables(out, type, finish);
}

}  // namespace demi
