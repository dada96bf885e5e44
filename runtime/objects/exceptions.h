#pragma once

#include <fmt/core.h>

#include <new>
#include <optional>
#include <string_view>

#include "core/model/handle.h"
#include "runtime/objects/boot_classes.h"
#include "runtime/threads/pending_exception.h"
#include "runtime/threads/thread_host.h"

namespace demi {

class JavaThread;

inline constexpr std::string_view kJavaHeapSpace = "Java heap space";

// Early in the boot: sets aside what reporting an overflow or a full heap needs.
void prepareErrors(JavaThread& thread);

// Runs the constructor that takes a message, or the one that takes nothing.
Handle newThrowable(JavaThread& thread, jdk::ErrorRow error, std::optional<std::string_view> message,
                    const Handle& cause = {});

[[noreturn]] void throwObject(JavaThread& thread, const Handle& throwable);
[[noreturn]] void throwNew(JavaThread& thread, jdk::ErrorRow error);
[[noreturn]] void throwFormatted(JavaThread& thread, jdk::ErrorRow error, fmt::string_view format,
                                 fmt::format_args arguments);
template <class... Arguments>
[[noreturn]] void throwNew(JavaThread& thread, jdk::ErrorRow error,
                           fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
  throwFormatted(thread, error, format, fmt::make_format_args(arguments...));
}

// What bytecodes throw, in HotSpot's words.
[[noreturn]] void throwNullPointer(JavaThread& thread);
[[noreturn]] void throwDivisionByZero(JavaThread& thread);
[[noreturn]] void throwArrayIndex(JavaThread& thread, int32_t index, int32_t length);
[[noreturn]] void throwArrayStore(JavaThread& thread, const Class& valueType);
[[noreturn]] void throwDoesNotImplement(JavaThread& thread, const Class& receiver, const Class& interface);
// These three run no Java code. Running out of memory may end the VM instead, if a flag says so.
[[noreturn]] void throwStackOverflow(JavaThread& thread);
[[noreturn]] void throwOutOfMemory(JavaThread& thread, std::string_view what);
[[noreturn]] void throwTermination(JavaThread& thread);
// For the floor of threads, which cannot make exceptions itself.
[[noreturn]] void throwThreadError(JavaThread& thread, ThreadError error);

inline Handle requireNonNull(JavaThread& thread, const Handle& object) {
  if (!object) throwNullPointer(thread);
  return object;
}

// Inside `catch (const PendingException&)`: clears the pending exception and returns it. Termination cannot
// be caught, and is thrown again instead.
Handle takePendingException(JavaThread& thread);

void setPendingNativeOutOfMemory(JavaThread& thread) noexcept;

// The boundary between C++ and Java frames. False if `action` left an exception pending.
template <class Action>
// NOLINTNEXTLINE(bugprone-exception-escape): VmError is thrown only before there is any Java frame
bool completes(JavaThread& thread, const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const PendingException&) {
    return false;
  } catch (const std::bad_alloc&) {
    setPendingNativeOutOfMemory(thread);
    return false;
  }
}

// A plain Error with its stack trace, or if the heap is full a ready-made OutOfMemoryError.
Handle newErrorWithoutJava(JavaThread& thread, std::string_view message);

}  // namespace demi
