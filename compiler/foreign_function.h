#pragma once

#include <array>

#include "core/base/pinned.h"
#include "core/classfile/descriptor.h"
#include "core/model/slot.h"

// Native methods that the host or a JNI library implements, and those that make java.lang.foreign's
// downcalls.
//
// The runtime can make any such call. A warm method whose signature allows it gets a direct wrapper, which
// lays out the arguments, has a stub block the thread around the C function, and takes the result. It asks
// the runtime only if the binding has changed its convention, or the function has left something to clear up.
namespace demi {

class Thread;

// A value as a host sees it: the API's demi_value. Its tag is the position of its type in kTypes.
struct TaggedValue {
  static constexpr std::array kTypes{JavaType::Void,   JavaType::Boolean,  JavaType::Byte, JavaType::Char,
                                     JavaType::Short,  JavaType::Int,      JavaType::Long, JavaType::Float,
                                     JavaType::Double, JavaType::Reference};

  static constexpr uint32_t tagOf(JavaType type) {
    uint32_t tag = 0;
    while (kTypes[tag] != type) ++tag;
    return tag;
  }

  uint32_t tag;
  uint64_t bits;
};

// A thread's word that tells direct wrappers whether they may call a JNI function. Any other value than these
// two is its JNIEnv, and says yes.
enum class JniGate : uint8_t {
  Closed,    // it has no JNIEnv yet, or that has an exception
  Untouched  // a wrapper's call is under way, and has not used its JNIEnv, so there is nothing to clear up
};

class ForeignFunction : Pinned {
 public:
  enum class Convention : uint32_t {  // NOLINT(performance-enum-size): wrappers compare it as an int
    // void* (context[0], context[1], const TaggedValue* arguments, size_t count, TaggedValue* result), which
    // returns an error or nullptr.
    Host,
    // JNI's, where a wrapper passes a reference as the address of a Ref that the collector updates.
    Jni,
    // C's own, with primitives only. The function is not `address`, but the method's last argument, a long.
    Plain,
    // One that only `call` knows, so there is no direct wrapper.
    Planned,
  };

  ForeignFunction(Convention how, const void* function, std::array<void*, 2> firstArguments = {})
      : convention(how), address(function), context(firstArguments) {}
  virtual ~ForeignFunction() = default;

  // The whole call, with arguments as the interpreter has them. It may throw PendingException, and takes the
  // references out of `arguments` before its first safepoint.
  virtual Slot call(Thread& thread, const Slot* arguments) = 0;
  // The rest of a direct wrapper's call, from what the C function returned. `result` is for Convention::Host.
  // Its own result must be zero-extended.
  virtual Slot finish(Thread& thread, uint64_t returned, const TaggedValue* result) = 0;

  const Convention convention;
  const void* const address;
  const std::array<void*, 2> context;
};

// What direct wrappers need of the runtime's threads.
struct ForeignSupport {
  // Offsets from the Thread. The first two are of bools.
  uint32_t isBlocked = 0;
  uint32_t needsFence = 0;
  uint32_t jniGate = 0;
  // The whole transitions, for a thread that needs a fence or whose poll is armed. Each may be repeated.
  void (*block)(Thread& thread) = nullptr;
  void (*unblock)(Thread& thread) = nullptr;
  // ForeignFunction::finish, as a runtime entry.
  Slot (*finish)(Thread& thread, ForeignFunction& function, uint64_t returned,
                 const TaggedValue* result) = nullptr;
};

}  // namespace demi
