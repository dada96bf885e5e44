// The host's threads as they come, call and go, and the stacks of Java's.
#include <malloc.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

Config holderConfig() { return Config().classPath(DEMI_HOLDER_CLASSES); }

[[gnu::noinline]] void runFurtherDown(size_t kilobytes, const std::function<void()>& action) {
  *static_cast<volatile char*>(__builtin_alloca(kilobytes * 1024)) = 0;
  action();
}

// While one lives, its thread is stopped for a while after each few microseconds, a limited number of times.
class Stutter {
 public:
  Stutter() {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGALRM;
    event._sigev_un._tid = gettid();  // NOLINT(cppcoreguidelines-pro-type-union-access): it has no other name
    event.sigev_value.sival_ptr = this;
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int /*number*/, siginfo_t* info, void* /*context*/) {
      const int error = errno;
      poll(nullptr, 0, 5);
      static_cast<Stutter*>(info->si_ptr)->arm();
      errno = error;
    };
    sigaction(SIGALRM, &action, &previous_);
    timer_create(CLOCK_MONOTONIC, &event, &timer_);
  }
  Stutter(const Stutter&) = delete;
  Stutter& operator=(const Stutter&) = delete;
  ~Stutter() {
    timer_delete(timer_);
    sigaction(SIGALRM, &previous_, nullptr);
  }

  // From any thread.
  void arm() {
    const itimerspec soon{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = 20'000}};
    if (stopsLeft_-- > 0) timer_settime(timer_, 0, &soon, nullptr);
  }

 private:
  timer_t timer_{};
  struct sigaction previous_{};
  std::atomic<int> stopsLeft_ = 60;
};

}  // namespace

TEST_CASE("a call has its whole stack wherever on the host's it is made") {
  const Vm vm(holderConfig().option("-Xss256k").option("-Xbatch"));
  const Class holder = vm.findClass("Holder");
  const auto descend = holder.method<int(int)>("descend");
  for (int round = 0; round < 5; ++round) CHECK(descend(4000) == 4000);
  for (const size_t kilobytes : {300, 500, 1200, 2000})
    runFurtherDown(kilobytes, [&] { CHECK(descend(4000) == 4000); });

  holder.bind("hostAction", [&] {
    int depth = 0;
    runFurtherDown(4000, [&] { depth = descend(4000); });
    return depth;
  });
  CHECK(holder.callStatic<int>("callHost") == 4000);
  CHECK(errorOf([&] { holder.callStatic("overflow"); }).kind() == DEMI_ERROR_STACK_OVERFLOW);
}

// Since 21, a thread that joins takes no lock that the guest could hold.
bool canGuestHoldUpJoining() { return javaRelease() < 21; }

TEST_CASE("a deadline covers a thread's joining the VM") {
  if (!canGuestHoldUpJoining()) return;
  const Vm vm(holderConfig());
  const Class holder = vm.findClass("Holder");
  const auto one = holder.method<int()>("one").within(std::chrono::milliseconds(30));
  holder.callStatic("hold", true);
  std::thread([&] { CHECK(errorOf(one).kind() == DEMI_ERROR_DEADLINE); }).join();
}

TEST_CASE("destroying a VM waits for a call that is still joining it") {
  if (!canGuestHoldUpJoining()) return;
  // Freed memory is overwritten, so that using it shows.
  mallopt(M_PERTURB, 0x55);
  for (int round = 0; round < 4; ++round) {
    std::optional<Stutter> stutter;
    std::promise<pid_t> hasStutter;
    std::thread caller;
    {
      const Vm vm(holderConfig().limit(DEMI_LIMIT_CALL_MILLIS, 3'600'000));
      const Class holder = vm.findClass("Holder");
      holder.callStatic("hold", true);
      caller = std::thread([&, raw = vm.get()] {
        stutter.emplace();
        hasStutter.set_value(gettid());
        CHECK(Error(demi_collect(raw)).kind() == DEMI_ERROR_TERMINATED);
      });
      // It falls asleep on the lock of its group.
      const std::string status = "/proc/self/task/" + std::to_string(hasStutter.get_future().get()) + "/stat";
      while (firstLineOf(status).find(") S ") == std::string::npos)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      if (stutter) stutter->arm();
    }
    caller.join();
  }
  mallopt(M_PERTURB, 0);
}

TEST_CASE("a guest cannot keep a host's thread from ending") {
  for (const bool holdsGroup : {true, false}) {
    CAPTURE(holdsGroup);
    const Vm vm(holderConfig());
    const Class holder = vm.findClass("Holder");
    std::thread([&] { holder.callStatic("hold", holdsGroup); }).join();
    CHECK_FALSE(holder.callStatic<bool>("isCallerAlive"));
    holder.callStatic("releaseAndAwaitCaller");

    // The VM is destroyed while this one has yet to be ended.
    std::thread([&] { holder.callStatic("hold", holdsGroup); }).join();
    CHECK(holder.callStatic<int>("one") == 1);
  }
}

TEST_CASE("a thread's stack beyond the usual size counts as direct memory") {
  const auto depthUnder = [](const Config& config, int64_t bytes) {
    const Vm vm(Config(config).option("-Xint"));
    const Class holder = vm.findClass("Holder");
    const int depth = holder.callStatic<int>("depthWithStack", bytes);
    CHECK(holder.callStatic<int>("depthWithStack", bytes) > depth / 2);
    return depth;
  };
  const int usual = depthUnder(holderConfig(), 0);
  const Config limited = holderConfig().limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, 60 << 20);
  CHECK(depthUnder(holderConfig(), 20 << 20) > 19 * usual);
  CHECK(depthUnder(limited, 4 << 20) > 3 * usual);
  CHECK(depthUnder(limited, 1 << 30) < 10 * usual);
}

}  // namespace demi::test
