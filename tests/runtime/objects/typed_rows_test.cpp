// Which uses of the JDK's rows compile, and what they give.
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi::test {
namespace {

template <auto kRow, class T>
constexpr bool kCanSet = requires(Handle object, T value) { setField(object, kRow, value); };
template <auto kRow, class T>
constexpr bool kGets = requires(Handle object) {
  { getField(object, kRow) } -> std::same_as<T>;
};
template <auto kRow, class T>
constexpr bool kCanGetAs = requires(Handle object) { getField<T>(object, kRow); };
template <auto kRow, class Result, class... Arguments>
constexpr bool kCalls = requires(JavaThread& thread, Arguments... arguments) {
  { call(thread, kRow, arguments...) } -> std::same_as<Result>;
};
template <auto kRow, class... Arguments>
constexpr bool kCanConstruct =
    requires(JavaThread& thread, Arguments... arguments) { construct(thread, kRow, arguments...); };
template <auto kRow>
constexpr bool kCanThrow = requires(JavaThread& thread) { throwNew(thread, kRow); };

static_assert(kGets<jdk::kThreadName, Handle> && kGets<jdk::kThreadDaemon, bool>);
static_assert(kCanSet<jdk::kThreadPriority, int32_t> && kCanSet<jdk::kThreadEetop, JavaThread*>);
static_assert(!kCanSet<jdk::kThreadPriority, int64_t> && !kCanSet<jdk::kThreadPriority, uint32_t>);
static_assert(!kCanSet<jdk::kThreadPriority, bool> && !kCanSet<jdk::kThreadPriority, Handle>);
static_assert(kCanGetAs<jdk::kBufferAddress, void*> && !kCanGetAs<jdk::kBufferCapacity, void*>);
static_assert(!kGets<jdk::kSystemErr, Handle>, "it is static");

static_assert(kCalls<jdk::kSystemInitPhase2, int32_t, bool, bool>);
static_assert(!kCalls<jdk::kSystemInitPhase2, int32_t, bool> &&
              !kCalls<jdk::kSystemInitPhase2, int32_t, bool, int>);
static_assert(kCalls<jdk::kObjectEquals, bool, Handle, Handle> && !kCalls<jdk::kObjectEquals, bool, Handle>);
static_assert(kCalls<jdk::kClassLoaderDefineClass, Handle, Handle, Handle, Handle, int32_t, int32_t>);

static_assert(kCanConstruct<jdk::kNewDirectByteBuffer, int64_t, int32_t>);
static_assert(!kCanConstruct<jdk::kNewDirectByteBuffer, int32_t, int64_t> &&
              !kCanConstruct<jdk::kThreadExit>);
static_assert(kCanThrow<errors::kIo> && !kCanThrow<jdk::kString>);

}  // namespace
}  // namespace demi::test
