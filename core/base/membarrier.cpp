#include "core/base/membarrier.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/check.h"

namespace demi {
namespace {

bool membarrier(membarrier_cmd command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

}  // namespace

bool enableMembarrier(Membarrier kind) {
  return membarrier(kind == Membarrier::Data ? MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED
                                             : MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE);
}

void runMembarrier(Membarrier kind) {
  DEMI_CHECK(membarrier(kind == Membarrier::Data ? MEMBARRIER_CMD_PRIVATE_EXPEDITED
                                                 : MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE));
}

}  // namespace demi
