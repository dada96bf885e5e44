#include "runtime/loader/hierarchy.h"

#include <unordered_set>

#include "core/model/class_group.h"

namespace demi {

void addToHierarchy(Class& type) {
  Class* super = type.super;
  if (super == nullptr || type.isInterface()) return;
  for (uint32_t index = 0; index < super->vtableSize; ++index) {
    Method* inherited = super->vtable()[index];
    if (type.vtable()[index] != inherited) inherited->isOverridden.set(true);
  }
  type.nextSibling.set(super->firstSubclass.get());
  super->firstSubclass.set(&type);
  for (Class* ancestor = super; type.hasFinalizer && ancestor != nullptr; ancestor = ancestor->super)
    ancestor->hasFinalizableSubclass.set(true);

  if (!type.isConcrete()) return;
  for (const InterfaceTable* table : type.interfaces) {
    Class& interface = *table->interface;
    if (interface.soleImplementor.get() != nullptr) interface.hasManyImplementors.set(true);
    interface.soleImplementor.set(interface.hasManyImplementors.get() ? nullptr : &type);
  }
}

void removeFromHierarchy(std::span<Class* const> classes) {
  std::unordered_set<Class*> liveSupers;
  for (const Class* type : classes) {
    if (!type->super->group->isUnloaded) liveSupers.insert(type->super);
    for (const InterfaceTable* table : type->interfaces) {
      if (table->interface->soleImplementor.get() == type) table->interface->soleImplementor.set(nullptr);
    }
  }
  for (Class* super : liveSupers) {
    Published<Class*>* link = &super->firstSubclass;
    while (Class* subclass = link->get()) {
      if (subclass->group->isUnloaded) {
        link->set(subclass->nextSibling.get());
      } else {
        link = &subclass->nextSibling;
      }
    }
  }
}

}  // namespace demi
