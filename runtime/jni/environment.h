#pragma once

#include <jni.h>

#include <deque>
#include <optional>
#include <vector>

#include "compiler/foreign_function.h"
#include "core/base/function_ref.h"
#include "core/classfile/descriptor.h"
#include "runtime/objects/exceptions.h"
#include "runtime/os/floating_point.h"
#include "runtime/threads/java_thread.h"

// Foreign code runs as a blocked thread, so the collector never waits for it. Each JNI function makes the
// thread a running one for as long as it takes, and catches whatever is thrown meanwhile.
//
// A jobject is the address of a root, with its kind in the low two bits: a Handle of the thread for a local
// reference, and an entry in one of the VM's root tables for a global or a weak one. With neither bit set it
// is a local one too: an argument from a direct wrapper. A jmethodID is a Method, and a jfieldID a Field.
//
// Many native methods never use their JNIEnv. So a direct wrapper only notes its call in the thread's
// JniGate, and the frame for its local references is opened by the first function that it calls.
namespace demi {

// One thread's JNIEnv. Unless it says otherwise, a member needs the thread to be running.
class JniEnvironment : public JNIEnv, Pinned {
 public:
  explicit JniEnvironment(JavaThread& owner);

  // These two also serve a blocked thread.
  static JniEnvironment& of(JavaThread& thread);
  static JniEnvironment& of(JNIEnv* env) { return *static_cast<JniEnvironment*>(env); }

  JavaThread& thread;

  // Surrounds Java code that C calls by way of an upcall. The native methods that it calls then begin outside
  // any critical region of that C code's.
  class UpcallScope : Pinned {
   public:
    explicit UpcallScope(JavaThread& thread)
        : env_(static_cast<JniEnvironment*>(thread.jniState.get())),
          criticalDepth_(env_ != nullptr ? std::exchange(env_->criticalDepth_, 0) : 0) {}
    ~UpcallScope() {
      if (env_ != nullptr) env_->criticalDepth_ = criticalDepth_;
    }

   private:
    JniEnvironment* env_;
    uint32_t criticalDepth_;
  };

  // Runs `action` for foreign code, which sees what it throws as the pending exception. False if it threw.
  template <class Action>
  bool enter(const Action& action) noexcept {
    const RunningScope running(*this);
    if (completes(thread, action)) [[likely]]
      return true;
    catchPendingException();
    return false;
  }
  // Once the C function of a native method has returned `result`: ends the call, which has the newest frame,
  // and throws the exception that it left pending.
  Slot finishCall(JavaType type, jvalue result);

  BareRef resolve(jobject reference) const;
  Handle handle(jobject reference) const { return {thread, resolve(reference)}; }
  jobject newLocal(BareRef object);
  jobject newGlobal(BareRef object, bool isWeak) const;
  // Does nothing to a reference of another kind.
  void deleteReference(jobject reference, jobjectRefType kind);
  static jobjectRefType kindOf(jobject reference);

  void pushFrame(bool belongsToCall = false) {
    frames_.push_back({.locals = locals_.size(), .belongsToCall = belongsToCall});
  }
  // Does nothing unless the current native method has pushed one.
  void popFrame();

  // Blocked threads may ask this.
  bool hasException() const { return hasException_; }
  const Handle& exception() const { return exception_; }
  void setException(const Handle& exception);
  Handle takeException();

  // In between, nothing moves. The thread counts as running, so a pause waits for it; and if it reaches a
  // safepoint even so, the collector sees Thread::criticalRegions.
  void beginCritical();
  void endCritical();

  // A reference becomes a local one. Narrow values come extended to the whole union, and only the member of
  // their own type is read.
  jvalue toValue(JavaType type, Slot slot);
  Slot toSlot(JavaType type, jvalue value) const;

 private:
  friend class NativeCallScope;

  struct Local {
    Local(JavaThread& owner, BareRef referent, size_t openFrames)
        : object(owner, referent), depth(openFrames) {}

    Handle object;
    size_t depth;  // how many frames were open when it was made
    Local* nextDeleted = nullptr;
  };

  struct Frame {
    size_t locals;
    // For reuse, so that a loop which deletes what it makes needs no more room.
    Local* deleted = nullptr;
    bool belongsToCall;  // and is not PopLocalFrame's to pop
  };

  // In a critical region the thread is running already. Native methods that it calls from there begin outside
  // any region of their own.
  class RunningScope : Pinned {
   public:
    explicit RunningScope(JniEnvironment& env)
        : env_(env), criticalDepth_(std::exchange(env.criticalDepth_, 0)) {
      if (criticalDepth_ == 0) running_.emplace(env.thread);
      env.openWrappersFrame();
    }
    ~RunningScope() { env_.criticalDepth_ = criticalDepth_; }

   private:
    JniEnvironment& env_;
    uint32_t criticalDepth_;
    JavaArithmeticScope arithmetic_;
    std::optional<HostCallScope> running_;
  };

  void openWrappersFrame() {
    if (thread.jniGate != std::to_underlying(JniGate::Untouched)) return;
    pushFrame(true);
    updateGate();
  }
  void updateGate() {
    thread.jniGate = hasException_ ? std::to_underlying(JniGate::Closed)
                                   : reinterpret_cast<uintptr_t>(static_cast<JNIEnv*>(this));
  }
  void catchPendingException();
  void dropFrame();
  Local*& deletedAt(size_t depth) { return depth == 0 ? deletedOutsideFrames_ : frames_[depth - 1].deleted; }

  std::deque<Local> locals_;
  Local* deletedOutsideFrames_ = nullptr;
  std::vector<Frame> frames_;
  Handle exception_;
  bool hasException_ = false;
  uint32_t criticalDepth_ = 0;  // of the C code that is running now
};

// One call from the VM's C++ out to foreign code, whose local references end with it.
class NativeCallScope : Pinned {
 public:
  explicit NativeCallScope(JniEnvironment& env);
  ~NativeCallScope();

  // Runs the foreign code, and then JniEnvironment::finishCall.
  Slot run(JavaType resultType, FunctionRef<jvalue()> foreignCode);
  void run(FunctionRef<void()> foreignCode) {
    run(JavaType::Void, [&] {
      foreignCode();
      return jvalue{};
    });
  }

 private:
  JniEnvironment& env_;
  size_t outerFrames_;
  Handle outerException_;
};

}  // namespace demi
