#include "core/base/membarrier.h"

#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"

namespace demi {
namespace {

bool membarrier(membarrier_cmd command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// A processor that switches to this thread does all that either barrier asks of it.
bool visitEveryProcessor() {
  cpu_set_t before;
  if (sched_getaffinity(0, sizeof(before), &before) != 0) return false;
  bool hasMoved = false;
  const int64_t processors = sysconf(_SC_NPROCESSORS_CONF);
  for (int64_t processor = 0; processor < processors; ++processor) {
    cpu_set_t only{};
    CPU_SET(processor, &only);
    // It is refused for a processor that is offline, or on which no thread of the process may run.
    hasMoved |= sched_setaffinity(0, sizeof(only), &only) == 0;
  }
  sched_setaffinity(0, sizeof(before), &before);
  return hasMoved;
}

// So does one that takes an interrupt, and Linux's timer ticks at least a hundred times a second.
void outlastTimerTick() {
  constexpr int64_t kLongestTick = 10 * kNanosPerMilli;
  for (const int64_t end = monotonicNanos() + kLongestTick; monotonicNanos() <= end;) usleep(1000);
}

}  // namespace

bool enableMembarrier(Membarrier kind) {
  return membarrier(kind == Membarrier::Data ? MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED
                                             : MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE);
}

void runMembarrier(Membarrier kind) {
  const membarrier_cmd command = kind == Membarrier::Data ? MEMBARRIER_CMD_PRIVATE_EXPEDITED
                                                          : MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
  if (!membarrier(command) && !visitEveryProcessor()) outlastTimerTick();
}

}  // namespace demi
