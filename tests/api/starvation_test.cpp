// The system may have no memory left for any one of the VM's own allocations.
#include <atomic>
#include <cstdlib>

#include "tests/api/support.h"

namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): operator new has nowhere else to look
std::atomic<int64_t> allocationsUntilFailure = -1;
std::atomic<int64_t> failuresLeft = 0;
// Every allocation of a thread that has one fails, and is counted there.
constinit thread_local std::atomic<int>* failuresOfThread = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

// These serve the whole process, the library included.
void* operator new(size_t size) {
  if (failuresOfThread != nullptr) {
    ++*failuresOfThread;
    throw std::bad_alloc();
  }
  if (failuresLeft > 0 && allocationsUntilFailure.fetch_sub(1) <= 0) {
    --failuresLeft;
    throw std::bad_alloc();
  }
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace demi::test {
namespace {

struct Starvation {
  bool hasFailed;
  std::optional<int> result;
};

Starvation starveAfter(int64_t allocations, int64_t failures, const char* method = "run") {
  const Vm vm(Config()
                  .classPath(DEMI_STARVED_CLASSES)
                  // qemu keeps memory for all the address space that hundreds of these have ever reserved.
                  .option("-Xmx64m")
                  .option("-Xbatch")
                  .option("-XX:CompileThresholdScaling=0.01")
                  .option("-XX:CompileCommand=compileonly,Starved*::*")
                  .option("-XX:CompileCommand=exclude,Starved$Unmapped::*"));
  const Class guest = vm.findClass("Starved");
  guest.bind("starve", [=] {
    allocationsUntilFailure = allocations;
    failuresLeft = failures;
  });
  try {
    const int result = guest.callStatic<int>(method);
    return {.hasFailed = failuresLeft.exchange(0) < failures, .result = result};
  } catch (const Error& error) {
    failuresLeft = 0;
    const demi_error_kind expected =
        demi_is_finished(vm.get()) ? DEMI_ERROR_TERMINATED : DEMI_ERROR_OUT_OF_MEMORY;
    CHECK_MESSAGE(error.kind() == expected, std::string(error.what()));
  } catch (const std::bad_alloc&) {
    failuresLeft = 0;
  }
  if (!demi_is_finished(vm.get())) CHECK_FALSE(guest.callStatic<bool>("holdsLocks"));
  return {.hasFailed = true};
}

}  // namespace

TEST_CASE("a failed allocation under Java code or in the compiler gives the right answer or an error") {
  const std::optional<int> expected = starveAfter(0, 0).result;
  REQUIRE(expected);
  int64_t tried = 0;
  // The steps grow, since the early allocations differ most from each other.
  for (int64_t allocations = 0;; allocations += 1 + (allocations / 24), ++tried) {
    CAPTURE(allocations);
    const Starvation starvation = starveAfter(allocations, tried % 3 == 0 ? 1000 : 1);
    if (starvation.result) CHECK(starvation.result == expected);
    if (!starvation.hasFailed) break;
  }
  CHECK(tried > 50);
}

TEST_CASE("a failed allocation in a full collection leaves no reference astray") {
  const std::optional<int> expected = starveAfter(0, 0, "collect").result;
  REQUIRE(expected);
  int64_t allocations = 0;
  for (;; allocations += 1 + (allocations / 64)) {
    CAPTURE(allocations);
    const Starvation starvation = starveAfter(allocations, 1, "collect");
    if (starvation.result) CHECK(starvation.result == expected);
    if (!starvation.hasFailed) break;
  }
  CHECK(allocations > 20);
}

TEST_CASE("a thread without the memory to wait for its own lock still dies, and wakes its joiners") {
  std::atomic<int> failures = 0;
  const Vm vm(Config().classPath(DEMI_STARVED_CLASSES));
  const Class guest = vm.findClass("Starved");
  guest.bind("starve", [&] { failuresOfThread = &failures; });
  guest.bind("failures", [&] { return failures.load(); });
  CHECK(guest.callStatic<std::string>("endWhileLocked") == "dead, joined");
  CHECK(failures > 0);
}

}  // namespace demi::test
