#include "runtime/loader/dispatch_tables.h"

#include <algorithm>
#include <bit>

#include "core/base/arena.h"

namespace demi {
namespace {

bool isOverridable(const Method& method) {
  return !method.access.hasAny(AccessFlags::kStatic | AccessFlags::kPrivate) &&
         !method.name().starts_with('<');
}

[[gnu::always_inline]] inline bool hasSameSignature(const Method& a, const Method& b) {
  return a.signatureHash == b.signatureHash && a.name() == b.name() && a.descriptor() == b.descriptor();
}

// Overriding is transitive (JVMS 5.4.5), so seeing any method that has held the slot is enough.
bool canOverrideSlot(const Class& draft, uint32_t index) {
  for (Class* super = draft.super; super != nullptr && index < super->vtableSize; super = super->super) {
    const Method& held = *super->vtable()[index];
    if (!held.access.isPackagePrivate() || held.holder->isInSamePackage(draft)) return true;
  }
  return false;
}

Method* findOverridable(const Class& type, const Method& like) {
  for (Method& method : type.methods) {
    if (hasSameSignature(method, like)) return isOverridable(method) ? &method : nullptr;
  }
  return nullptr;
}

// Fills the itables of one class (JVMS 5.4.6).
class InterfaceSelector {
 public:
  InterfaceSelector(Class& type, const void* interpreterEntry, Arena& arena, BetweenSteps betweenSteps)
      : type_(type),
        interpreterEntry_(interpreterEntry),
        arena_(arena),
        betweenSteps_(betweenSteps),
        addsInterfaces_(type.interfaces.size() != type.super->interfaces.size()) {}

  InterfaceTable* tableFor(Class& interface) {
    InterfaceTable* inherited = addsInterfaces_ ? nullptr : type_.super->tableFor(interface);
    selected_.clear();
    for (Method& method : interface.methods) {
      if (method.dispatchIndex != Method::kNotDispatched) selected_.push_back(select(method, inherited));
    }
    if (inherited != nullptr && std::equal(selected_.begin(), selected_.end(), inherited->methods()))
      return inherited;

    auto* table = new (arena_.allocate(sizeof(InterfaceTable) + (selected_.size() * sizeof(Method*))))
        InterfaceTable{&interface};
    std::ranges::copy(selected_, table->methods());
    return table;
  }

 private:
  Method* select(Method& method, InterfaceTable* inherited) {
    betweenSteps_();
    for (const Class* owner = &type_; owner != nullptr; owner = owner->super) {
      if (Method* found = findOverridable(*owner, method)) {
        return found->access.isPublic() ? found : standIn(*found, Method::Failure::NotPublic);
      }
      if (inherited != nullptr) return inherited->methods()[method.dispatchIndex];
    }
    std::vector<Method*> candidates = maximallySpecificMethods(type_, method.name(), method.descriptor());
    Method* any = candidates.empty() ? &method : candidates.front();
    std::erase_if(candidates, [](const Method* candidate) { return candidate->access.isAbstract(); });
    if (candidates.size() > 1) return standIn(method, Method::Failure::ConflictingDefaults);
    return candidates.empty() ? any : candidates.front();
  }

  Method* standIn(const Method& like, Method::Failure failure) {
    auto* method = arena_.make<Method>();
    method->entry.set(interpreterEntry_);
    method->holder = like.holder;
    method->nameText = like.nameText;
    method->descriptorText = like.descriptorText;
    method->dispatchIndex = Method::kNotDispatched;
    method->access = {AccessFlags::kPublic | AccessFlags::kAbstract};
    method->argumentSlots = like.argumentSlots;
    method->resultType = like.resultType;
    method->failure = failure;
    return method;
  }

  Class& type_;
  const void* interpreterEntry_;
  Arena& arena_;
  BetweenSteps betweenSteps_;
  bool addsInterfaces_;
  std::vector<Method*> selected_;
};

// The smallest table in which no two of the interfaces collide.
uint32_t collisionFreeMask(std::span<InterfaceTable* const> tables) {
  std::vector<bool> taken;
  for (auto size = static_cast<uint32_t>(std::bit_ceil(tables.size()));; size *= 2) {
    taken.assign(size, false);
    const bool collides = std::ranges::any_of(tables, [&](const InterfaceTable* table) {
      auto slot = taken[table->interface->interfaceId & (size - 1)];
      const bool wasTaken = slot;
      slot = true;
      return wasTaken;
    });
    if (!collides) return size - 1;
  }
}

// In the order of their declarations, which shows in errors. Ids are reused, so theirs would vary from run to
// run.
std::vector<InterfaceTable*> inheritedTables(Class& type, Arena& arena) {
  std::vector<InterfaceTable*> tables;
  std::vector<bool> isListed;
  const auto inheritFrom = [&](const Class& supertype) {
    for (InterfaceTable* table : supertype.interfaces) {
      const size_t id = table->interface->interfaceId;
      isListed.resize(std::max(isListed.size(), id + 1));
      if (!isListed[id]) tables.push_back(table);
      isListed[id] = true;
    }
  };
  if (type.super != nullptr) inheritFrom(*type.super);
  for (const Class* direct : type.directInterfaces) inheritFrom(*direct);
  if (type.isInterface()) tables.push_back(arena.make<InterfaceTable>(&type));
  return tables;
}

}  // namespace

std::vector<Method*> buildVtable(const Class& draft, std::span<Method> methods, BetweenSteps betweenSteps) {
  std::vector<Method*> table;
  if (draft.isInterface()) {
    int32_t count = 0;
    for (Method& method : methods) {
      method.dispatchIndex = isOverridable(method) ? count++ : Method::kNotDispatched;
      // What overrides a default method is not tracked.
      method.isOverridden.set(isOverridable(method));
    }
    return table;
  }

  if (draft.super != nullptr)
    table.assign(draft.super->vtable(), draft.super->vtable() + draft.super->vtableSize);
  const auto inherited = static_cast<uint32_t>(table.size());
  for (Method& method : methods) {
    method.dispatchIndex = Method::kNotDispatched;
    if (!isOverridable(method)) continue;
    betweenSteps();
    const bool isFinal = method.access.isFinal() || draft.access.isFinal();
    for (uint32_t index = 0; index < inherited; ++index) {
      if (!hasSameSignature(*table[index], method) || !canOverrideSlot(draft, index)) continue;
      // Sharing a slot would hand a package-private method the overriders of a public one, or the reverse.
      const bool sharesSlot = table[index]->access.isPackagePrivate() == method.access.isPackagePrivate();
      if (!isFinal && sharesSlot) method.dispatchIndex = static_cast<int32_t>(index);
      table[index] = &method;
    }
    if (isFinal || method.dispatchIndex != Method::kNotDispatched) continue;
    method.dispatchIndex = static_cast<int32_t>(table.size());
    table.push_back(&method);
  }
  return table;
}

void buildDisplay(Class& type, const Class* parent, bool canBeInDisplay) {
  if (parent != nullptr) type.display = parent->display;
  const auto depth = static_cast<size_t>(std::ranges::find(type.display, nullptr) - type.display.begin());
  const bool fits = canBeInDisplay && depth < Class::kDisplaySize;
  type.displayIndex = fits ? static_cast<uint8_t>(depth) : Class::kNotInDisplay;
  if (fits) type.display[depth] = &type;
}

void buildInterfaceTables(Class& type, InterfaceTable* empty, const void* interpreterEntry, Arena& arena,
                          BetweenSteps betweenSteps) {
  type.interfaces = arena.copy(inheritedTables(type, arena));
  type.interfaceMask = collisionFreeMask(type.interfaces);
  if (!type.isInterface() && !type.interfaces.empty()) {
    InterfaceSelector selector(type, interpreterEntry, arena, betweenSteps);
    for (InterfaceTable*& table : type.interfaces) table = selector.tableFor(*table->interface);
  }

  const std::span slots = arena.makeArray<InterfaceTable*>(type.interfaceMask + 1);
  std::ranges::fill(slots, empty);
  for (InterfaceTable* table : type.interfaces)
    slots[table->interface->interfaceId & type.interfaceMask] = table;
  type.interfaceSlots = slots.data();
}

std::vector<Method*> maximallySpecificMethods(const Class& type, std::string_view name,
                                              std::string_view descriptor) {
  std::vector<Method*> found;
  for (const InterfaceTable* table : type.interfaces) {
    Method* method = table->interface->findMethod(name, descriptor);
    if (method != nullptr && isOverridable(*method)) found.push_back(method);
  }
  if (found.size() < 2) return found;

  // Comparing each pair would take too long where there are thousands.
  std::vector<bool> isOverridden(type.interfaceMask + 1);
  const auto slotOf = [&](const Class& interface) { return interface.interfaceId & type.interfaceMask; };
  for (const Method* method : found) {
    for (const InterfaceTable* table : method->holder->interfaces) {
      if (table->interface != method->holder) isOverridden[slotOf(*table->interface)] = true;
    }
  }
  std::erase_if(found, [&](const Method* method) -> bool { return isOverridden[slotOf(*method->holder)]; });
  return found;
}

}  // namespace demi
