#include "core/classfile/error_route.h"

#include <algorithm>

#include "core/classfile/instruction.h"
#include "core/classfile/specified_names.h"

namespace demi {
namespace {

// No loader can give these names another meaning.
constexpr auto kOutOfMemoryTypes = std::to_array<std::string_view>(
    {kThrowableClassName, kErrorClassName, kVirtualMachineErrorClassName, kOutOfMemoryErrorClassName});

std::optional<uint32_t> outOfMemoryHandlerAt(const Code& code, const ConstantPool& pool, uint32_t bci) {
  for (const ExceptionHandler& handler : code.handlers) {
    if (!handler.covers(bci)) continue;
    if (handler.catchType == 0 ||
        std::ranges::count(kOutOfMemoryTypes, pool.className(handler.catchType)) != 0)
      return handler.handler;
  }
  return std::nullopt;
}

// Matches [astore e] aload lock; monitorexit; [aload e] athrow, and leaves `bci` at the athrow if so.
std::optional<ErrorRoute::Unlocking> matchUnlocking(Bytes bytecode, uint32_t& bci) {
  const auto takeLocal = [&](BytecodeRole role) -> std::optional<uint16_t> {
    const Instruction instruction(bytecode, bci);
    if (instruction.info().role != role) return std::nullopt;
    bci = instruction.next();
    return instruction.local();
  };
  const std::optional exception = takeLocal(BytecodeRole::StoresLocal);
  const std::optional lock = takeLocal(BytecodeRole::LoadsLocal);
  if (!lock || lock == exception || Instruction(bytecode, bci).bytecode() != Bytecode::Monitorexit)
    return std::nullopt;
  ++bci;
  if (takeLocal(BytecodeRole::LoadsLocal) != exception ||
      Instruction(bytecode, bci).bytecode() != Bytecode::Athrow)
    return std::nullopt;
  return ErrorRoute::Unlocking{.lock = *lock, .exception = exception};
}

}  // namespace

ErrorRoute::ErrorRoute(const Code& code, const ConstantPool& pool, uint32_t bci) {
  for (;;) {
    handler_ = outOfMemoryHandlerAt(code, pool, bci);
    if (!handler_ || count_ == unlockings_.size()) return;
    bci = *handler_;
    const std::optional unlocking = matchUnlocking(code.bytecode, bci);
    if (!unlocking) return;
    unlockings_[count_++] = *unlocking;
  }
}

}  // namespace demi
