// The JDK's rows in a booted VM.
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "tests/core/aborts.h"
#include "tests/runtime/vm/booted_vm.h"

namespace demi::test {
namespace {

TEST_CASE("a field that the object lacks fails, with its name and the cause" * doctest::skip(!kAssertions)) {
  checkAborts("java.lang.Thread.eetop is used on an instance of java.lang.String",
              [] { inBootedVm([](BootedVm& b) { getField(b.text, jdk::kThreadEetop); }); });
  checkAborts("java.lang.Thread.eetop is used on null", [] { getField(Handle(), jdk::kThreadEetop); });
  checkAborts(".stillborn is not for JDK 25", [] {
    inBootedVm([](BootedVm& b) { LoadedJdk(jdk::Version::Jdk25).checkField(jdk::kThreadStillborn, b.type); });
  });
}

TEST_CASE("a call through a row is virtual, and checks its receiver") {
  const auto steps = [](BootedVm& b) {
    JavaThread& thread = b.thread;
    DEMI_CHECK(call(thread, jdk::kObjectToString, b.text) == b.text);
    DEMI_CHECK(
        toUtf8(thread, callExactly(thread, jdk::kObjectToString, b.text)).starts_with("java.lang.String@"));
    const auto fails = [&](const Handle& receiver, jdk::ErrorRow error) {
      return !completes(thread, [&] { call(thread, jdk::kMapRemove, receiver, Handle()); }) &&
             isInstanceOf(takePendingException(thread), error);
    };
    DEMI_CHECK(fails(Handle(), errors::kNullPointer));
    DEMI_CHECK(fails(b.text, errors::kIncompatibleClassChange));
  };
  CHECK(abortMessageOf([&] { inBootedVm(steps); }) == "no failure");
}

}  // namespace
}  // namespace demi::test
