#include "compiler/codegen/calling_convention.h"

#include "compiler/codegen/target.h"

namespace demi {

static_assert(SavedRegisters::kFirstFloating == lir::kBankSize &&
              SavedRegisters::kCount == lir::kRegisterCount);

void readArguments(const SavedRegisters& registers, const std::byte* callerSp,
                   std::span<const JavaType> types, Slot* slots) {
  const auto* stack = reinterpret_cast<const Slot*>(callerSp);
  codegen::ArgumentPlaces places(codegen::hostTarget());
  for (const JavaType type : types) {
    const lir::Place place = places.next(codegen::machineTypeOf(type));
    *slots = place.isRegister() ? registers.values[place.index()] : stack[place.index()];
    slots += slotsOf(type);
  }
}

}  // namespace demi
