// Each kind of possible safepoint, in a booted VM, on the path on which nothing is collected or waited for.
#include <fmt/core.h>

#include "gc/heap.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/safepoints.h"
#include "tests/core/aborts.h"
#include "tests/runtime/vm/booted_vm.h"

namespace demi::test {
namespace {

using Step = void (*)(BootedVm&);

struct PossibleSafepoint {
  std::string_view noter;  // the function that says that it is one
  Step step;
};

constexpr auto kPossibleSafepoints = std::to_array<PossibleSafepoint>({
    {"poll",
     [](BootedVm& b) {
       DEMI_CHECK(!b.thread.isPollArmed());
       b.thread.poll();
     }},
    {"allocateObject",
     [](BootedVm& b) {
       DEMI_CHECK(b.thread.buffer.end - b.thread.buffer.top >= b.type.instanceSize);
       newInstance(b.thread, b.type);
     }},
    {"enterBlocked", [](BootedVm& b) { const BlockingScope blocking(b.thread); }},
    {"BlockingLock", [](BootedVm& b) { const BlockingLock lock(b.thread, b.mutex); }},
    {"callWithSlots", [](BootedVm& b) { call<int32_t>(b.thread, b.length, b.text); }},
    {"findClass", [](BootedVm& b) { findClass(b.thread, bootLoader(b.vm), "java/lang/String"); }},
    {"loadBootClass", [](BootedVm& b) { loadBootClass(b.thread, jdk::kString); }},
    {"loadJdkMethod", [](BootedVm& b) { loadJdkMethod(b.thread, jdk::kSystemInitPhase1); }},
    {"linkClass", [](BootedVm& b) { linkClass(b.thread, b.type); }},
    {"initializeClass", [](BootedVm& b) { initializeClass(b.thread, b.type); }},
    {"arrayClassOf", [](BootedVm& b) { arrayClassOf(b.thread, b.type); }},
    {"internString", [](BootedVm& b) { internString(b.thread, b.text); }},
    {"enterMonitor", [](BootedVm& b) { enterMonitor(b.thread, b.text.ref()); }},
    {"stopTheWorld", [](BootedVm& b) { b.vm.safepoints().stopTheWorld(&b.thread, "Test", [] {}); }},
    {"request",
     [](BootedVm& b) { b.vm.safepoints().request(&b.thread, b.thread.id(), [](JavaThread& /*target*/) {}); }},
    {"collectIfMetadataGrew", [](BootedVm& b) { b.vm.heap().collectIfMetadataGrew(b.thread); }},
    {"throwObject", [](BootedVm& b) { completes(b.thread, [&] { throwObject(b.thread, b.text); }); }},
});

TEST_CASE("each possible safepoint fails in a NoSafepointScope" * doctest::skip(!kAssertions)) {
  for (const PossibleSafepoint& possible : kPossibleSafepoints) {
    checkAborts(fmt::format("{} is a possible safepoint", possible.noter), [&] {
      inBootedVm([&](BootedVm& booted) {
        const NoSafepointScope noSafepoint;
        possible.step(booted);
      });
    });
  }
}

TEST_CASE("each possible safepoint makes a bare reference stale" * doctest::skip(!kAssertions)) {
  for (const PossibleSafepoint& possible : kPossibleSafepoints) {
    CAPTURE(possible.noter);
    checkAborts(kStaleUse, [&] {
      inBootedVm([&](BootedVm& booted) {
        const BareRef text = booted.text.ref();
        possible.step(booted);
        identityHash(booted.thread, text);
      });
    });
  }
}

TEST_CASE("each possible safepoint fails in a BlockingScope" * doctest::skip(!kAssertions)) {
  for (const PossibleSafepoint& possible : kPossibleSafepoints) {
    CAPTURE(possible.noter);
    checkAborts("in a BlockingScope", [&] {
      inBootedVm([&](BootedVm& booted) {
        const BlockingScope blocking(booted.thread);
        possible.step(booted);
      });
    });
  }
}

TEST_CASE("a pointer to elements is stale within a BlockingScope" * doctest::skip(!kAssertions)) {
  checkAborts(kStaleUse, [] {
    inBootedVm([](BootedVm& booted) {
      const BarePtr bytes = newPrimitiveArray(booted.thread, JavaType::Byte, 8).elements<char>().data();
      const BlockingScope blocking(booted.thread);
      std::ignore = *bytes;
    });
  });
}

TEST_CASE("nor can a handle give a new one there" * doctest::skip(!kAssertions)) {
  checkAborts("a handle is used in a BlockingScope", [] {
    inBootedVm([](BootedVm& booted) {
      const Handle array = newPrimitiveArray(booted.thread, JavaType::Byte, 8);
      const BlockingScope blocking(booted.thread);
      array.elements<char>();
    });
  });
}

TEST_CASE("a callback that must reach no safepoint runs in a scope" * doctest::skip(!kAssertions)) {
  checkAborts("forEachClass has a NoSafepointScope open", [] {
    inBootedVm(
        [](BootedVm& b) { forEachClass(bootLoader(b.vm), [&](Class& /*type*/) { b.thread.poll(); }); });
  });
}

TEST_CASE("code that keeps to the rules passes" * doctest::skip(!kAssertions)) {
  const auto steps = [](BootedVm& booted) {
    JavaThread& thread = booted.thread;
    for (const PossibleSafepoint& possible : kPossibleSafepoints) {
      possible.step(booted);
      const BareRef text = booted.text.ref();
      const NoSafepointScope noSafepoint;
      DEMI_CHECK(tryEnterMonitor(thread, text) && identityHash(thread, text) != 0);
      DEMI_CHECK(toUtf8(thread, booted.text) == "text" && tryExitMonitor(thread, text));
    }
  };
  CHECK(abortMessageOf([&] { inBootedVm(steps); }) == "no failure");
}

}  // namespace
}  // namespace demi::test
