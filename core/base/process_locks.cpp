#include "core/base/process_locks.h"

#include <array>
#include <utility>

namespace demi {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): they belong to the process
constinit std::array<Mutex, std::to_underlying(SharedTable::StandardNumbers) + 1> sharedTableMutexes;

[[gnu::constructor]] void holdSharedTablesAcrossForks() {
  const auto lockAll = [] {
    for (Mutex& mutex : sharedTableMutexes) mutex.lock();
  };
  const auto unlockAll = [] {
    for (Mutex& mutex : sharedTableMutexes) mutex.unlock();
  };
  pthread_atfork(lockAll, unlockAll, unlockAll);
}

}  // namespace

Mutex& mutexOf(SharedTable table) { return sharedTableMutexes[std::to_underlying(table)]; }

}  // namespace demi
