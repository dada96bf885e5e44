#include "core/model/execution_stack.h"

#include <algorithm>

#include "core/base/os_memory.h"

namespace demi {
namespace {

// Beyond the interpreter's limit: room for the largest possible frame, twice. Only what is touched costs
// memory.
constexpr size_t kInterpreterSlack = (2 * kMB) + (64 * kKB);
constexpr size_t kFirstLockStackSize = 16;

}  // namespace

ExecutionStack::ExecutionStack() = default;

ExecutionStack::ExecutionStack(size_t size)
    : size_(size),
      interpreterMemory_(std::make_unique<VirtualMemory>(size + kInterpreterSlack)),
      lockEntries_(kFirstLockStackSize) {
  interpreterBase = reinterpret_cast<Slot*>(interpreterMemory_->begin());
  interpreterLimit = interpreterBase + (size / sizeof(Slot));
  locks = {.next = lockEntries_.data() + 1, .limit = lockEntries_.data() + lockEntries_.size()};
}

ExecutionStack::ExecutionStack(ExecutionStack&& other) noexcept = default;
ExecutionStack& ExecutionStack::operator=(ExecutionStack&& other) noexcept = default;
ExecutionStack::~ExecutionStack() = default;

uintptr_t ExecutionStack::nativeLimitFor(uintptr_t top, uintptr_t bottom) const {
  return std::max(bottom + kNativeReserve, top - std::min(top, size_));
}

void ExecutionStack::growLockStack(size_t room) {
  const auto used = static_cast<size_t>(locks.next - lockEntries_.data());
  if (used + room <= lockEntries_.size()) return;
  const size_t admitted = std::min(2 * lockEntries_.size(), mostLocks() + 1);
  const size_t entries = std::max(admitted, used + room);
  lockEntries_.reserve(entries);
  lockEntries_.resize(entries);
  locks = {.next = lockEntries_.data() + used,
           .limit = lockEntries_.data() + std::min(entries, mostLocks() + 1)};
}

}  // namespace demi
