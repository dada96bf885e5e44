// The JDK's rows in a booted VM.
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "tests/core/aborts.h"
#include "tests/runtime/vm/booted_vm.h"

namespace demi::test {
namespace {

TEST_CASE("a field of another class fails" * doctest::skip(!kAssertions)) {
  checkAborts("isFieldOf", [] { inBootedVm([](BootedVm& b) { getField(b.text, jdk::kThreadPriority); }); });
}

TEST_CASE("a call through a row is virtual, and checks its receiver") {
  const auto steps = [](BootedVm& b) {
    JavaThread& thread = b.thread;
    DEMI_CHECK(call(thread, jdk::kObjectToString, b.text) == b.text);
    DEMI_CHECK(
        toUtf8(thread, callExactly(thread, jdk::kObjectToString, b.text)).starts_with("java.lang.String@"));
    const auto fails = [&](const Handle& receiver, jdk::ErrorRow error) {
      return !completes(thread, [&] { call(thread, jdk::kCollectionToArray, receiver); }) &&
             isInstanceOf(takePendingException(thread), error);
    };
    DEMI_CHECK(fails(Handle(), errors::kNullPointer));
    DEMI_CHECK(fails(b.text, errors::kIncompatibleClassChange));
  };
  CHECK(abortMessageOf([&] { inBootedVm(steps); }) == "no failure");
}

}  // namespace
}  // namespace demi::test
