#include "core/base/process_locks.h"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace demi {

TEST_CASE("a forked child finds a shared table's lock free, though another thread held it") {
  std::atomic<bool> isHeld = false;
  const std::jthread holder([&] {
    const Lock lock(mutexOf(SharedTable::FileMappings));
    isHeld = true;
    usleep(50'000);
  });
  while (!isHeld) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) _exit(mutexOf(SharedTable::FileMappings).tryLock() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace demi
