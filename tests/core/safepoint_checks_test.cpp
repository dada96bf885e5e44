// The checks themselves. This file is an executable of its own, which has assertions in every build.
#include "core/model/safepoint_checks.h"

#include <algorithm>
#include <numeric>
#include <thread>

#include "core/model/class.h"
#include "core/model/handle.h"
#include "tests/core/aborts.h"

namespace demi::test {
namespace {

static_assert(kAssertions);

// A variable of a raw type cannot take a bare value, and so shed its check.
static_assert(!std::is_constructible_v<Object*, BarePtr<Object>>);
static_assert(!std::is_constructible_v<void*, BarePtr<int32_t>>);
static_assert(!std::is_constructible_v<std::span<int32_t>, BareSpan<int32_t>&>);
static_assert(!std::is_constructible_v<std::span<const int32_t>, BareSpan<int32_t>>);
static_assert(!std::is_constructible_v<std::span<int32_t>, BarePtr<int32_t>, size_t>);
static_assert(std::ranges::random_access_range<BareSpan<int32_t>>);

// An element comes by value, so there is no reference to it or address of it to keep.
static_assert(std::is_same_v<decltype(std::declval<BareSpan<int32_t>>()[0]), int32_t>);
static_assert(std::is_same_v<decltype(*std::declval<BarePtr<int32_t>>()), int32_t>);
template <class Pointer>
constexpr bool kGivesAddress = requires(Pointer pointer) { pointer.operator->(); };
static_assert(kGivesAddress<BarePtr<Object>> && !kGivesAddress<BarePtr<int32_t>>);

// Nor can a scope that ends with the statement vouch for a raw pointer.
template <class Bare, class Scope>
constexpr bool kGivesRaw = requires(Bare bare) { bare.raw(std::declval<Scope>()); };
static_assert(kGivesRaw<BarePtr<Object>, NoSafepointScope&> && !kGivesRaw<BarePtr<Object>, NoSafepointScope>);
static_assert(kGivesRaw<BareSpan<char>, NoSafepointScope&> && !kGivesRaw<BareSpan<char>, NoSafepointScope>);

// A heap of one int[4], which never moves.
struct OneArray {
  OneArray() {
    thread.heap.array(array.ref())->length = 4;
    array.elements<int32_t>().fill(7);
  }

  std::array<uint64_t, 8> words{};
  Class type{.kind = ClassKind::PrimitiveArray, .elementShift = 2};
  Class* classes = &type;
  Thread thread{HeapAccess{.base = reinterpret_cast<std::byte*>(words.data()), .classes = &classes}};
  Handle array{thread, Ref{1}};
};

int mayAllocate() {
  notePossibleSafepoint();
  return 0;
}

void use(Ref /*ref*/) {}

void promiseFalsely() {
  const NoSafepointScope noSafepoint;
  mayAllocate();
}

TEST_CASE("a possible safepoint in a scope fails, and names both") {
  checkAborts("mayAllocate is a possible safepoint, and promiseFalsely has a NoSafepointScope open",
              [] { promiseFalsely(); });
}

TEST_CASE("scopes nest, and end when they are left in any way") {
  checkAborts("has a NoSafepointScope open", [] {
    const NoSafepointScope outer;
    {
      const NoSafepointScope inner;
    }
    mayAllocate();
  });
  CHECK(abortMessageOf([] {
          try {
            const NoSafepointScope outer;
            const NoSafepointScope inner;
            throw std::bad_alloc();
          } catch (const std::bad_alloc&) {
            mayAllocate();
          }
        }) == "no failure");
}

TEST_CASE("a NoSafepointLock is a scope") {
  NoSafepointMutex mutex;
  checkAborts("has a NoSafepointScope open", [&] {
    const NoSafepointLock lock(mutex);
    mayAllocate();
  });
}

TEST_CASE_FIXTURE(OneArray, "a reference or a pointer is stale after a possible safepoint") {
  const auto ref = array.ref();
  const BarePtr object = array.object();
  const BareRef fromSlot = Slot::of(ref).as<BareRef>();
  const SafepointStamp stamp;
  mayAllocate();

  checkAborts("after a possible safepoint, the last of which was mayAllocate", [&] { use(ref); });
  checkAborts(kStaleUse, [&] { use(fromSlot); });
  checkAborts(kStaleUse, [&] { stamp.check(); });
  checkAborts(kStaleUse, [&] { use(BareRef(ref)); });
  checkAborts(kStaleUse, [&] { std::ignore = ref == array.ref(); });
  checkAborts(kStaleUse, [&] { Slot::of(ref); });
  checkAborts(kStaleUse, [&] { const Handle tooLate(thread, ref); });
  checkAborts(kStaleUse, [&] { thread.pendingException = ref; });
  checkAborts(kStaleUse, [&] { thread.heap.object(ref); });
  checkAborts(kStaleUse, [&] { object->hashWord = 1; });
  checkAborts(kStaleUse, [&] { thread.heap.refTo(object); });
  checkAborts(kStaleUse, [&] {
    const NoSafepointScope tooLate;
    object.raw(tooLate);
  });
}

TEST_CASE_FIXTURE(OneArray, "a parameter is stale after a possible safepoint") {
  const auto useLater = [](BareRef parameter) {
    mayAllocate();
    use(parameter);
  };
  checkAborts(kStaleUse, [&] { useLater(array.ref()); });
}

// Which of the two is wrong is up to the compiler, so tools/check_references.py refuses both.
TEST_CASE_FIXTURE(OneArray, "an argument is stale if a later one is a possible safepoint") {
  checkAborts(kStaleUse, [&] {
    [](BareRef ref, int /*number*/) { use(ref); }(array.ref(), mayAllocate());
    [](int /*number*/, BareRef ref) { use(ref); }(mayAllocate(), array.ref());
  });
}

TEST_CASE_FIXTURE(OneArray,
                  "elements are stale after a possible safepoint, and so is all that comes from them") {
  const BareSpan elements = array.elements<int32_t>();
  const BareSpan part = elements.subspan(1, 2);
  const BarePtr last = elements.data() + 3;
  mayAllocate();

  std::array<int32_t, 4> buffer{};
  checkAborts(kStaleUse, [&] { elements.set(0, 1); });
  checkAborts(kStaleUse, [&] { elements.subspan(0, 1); });
  checkAborts(kStaleUse, [&] { elements.copyTo(buffer.data()); });
  checkAborts(kStaleUse, [&] { elements.fill(0); });
  checkAborts(kStaleUse, [&] { part.copyFrom(buffer.data()); });
  checkAborts(kStaleUse, [&] { std::ignore = *last; });
  checkAborts(kStaleUse, [&] {
    for ([[maybe_unused]] const int32_t element : array.elements<int32_t>().subspan(0, 1)) mayAllocate();
  });
}

TEST_CASE_FIXTURE(OneArray, "what is taken anew after each possible safepoint is good, and so is null") {
  const BareRef null = Handle().ref();
  BareRef ref = array.ref();
  for (int32_t i = 0; i < 4; ++i) {
    const int32_t value = mayAllocate() + i;
    array.elements<int32_t>().set(i, value);
  }
  ref = array.ref();
  CHECK(ref == Ref{1});
  CHECK(null == Ref::Null);

  const BareSpan elements = array.elements<int32_t>();
  CHECK(std::accumulate(elements.begin(), elements.end(), 0) == 6);
  elements.subspan(1, 2).copyFrom(std::array{8, 9}.data());
  std::array<int32_t, 4> copy{};
  elements.copyTo(copy.data());
  CHECK(copy == std::array{0, 8, 9, 3});
  const NoSafepointScope noSafepoint;
  CHECK(std::ranges::equal(elements.raw(noSafepoint), copy));
}

TEST_CASE_FIXTURE(OneArray, "a thread that is blocking can neither use a handle, nor make or drop one") {
  constexpr std::string_view kUse = "a handle is used in a BlockingScope";
  Handle copy = array;
  noteBlocking();
  checkAborts(kUse, [&] { array.ref(); });
  checkAborts(kUse, [&] { array.length(); });
  checkAborts(kUse, [&] { std::ignore = Handle(array); });
  checkAborts(kUse, [&] { copy = Handle(); });
  checkAborts("mayAllocate is called in a BlockingScope", [] { mayAllocate(); });
  notePossibleWait();
  checkAborts(kUse, [&] { array.ref(); });
  noteResuming();
  CHECK(copy.length() == 4);
}

TEST_CASE_FIXTURE(OneArray, "elements beyond an array's end are refused") {
  checkAborts("hasElementsOfAtLeast", [&] { array.elements<int64_t>(); });
  checkAborts("index < ", [&] { array.elements<int32_t>().set(4, 0); });
  checkAborts("index < ", [&] { array.element(4); });
}

TEST_CASE_FIXTURE(OneArray, "another thread's safepoints do not count") {
  const NoSafepointScope noSafepoint;
  const BareRef ref = array.ref();
  std::thread(mayAllocate).join();
  CHECK(ref == Ref{1});
}

TEST_CASE_FIXTURE(OneArray, "nor do those of a VM that the host's code uses, which has checks of its own") {
  const NoSafepointScope noSafepoint;
  const BareRef ref = array.ref();
  BareRef inner;
  {
    const HostCodeScope hostCode;
    mayAllocate();
    inner = array.ref();
    checkAborts("promiseFalsely has a NoSafepointScope open", [] { promiseFalsely(); });
  }
  CHECK(ref == Ref{1});
  checkAborts(kStaleUse, [&] { use(inner); });
  checkAborts("has a NoSafepointScope open", [] { mayAllocate(); });
}

}  // namespace
}  // namespace demi::test
