#pragma once

#include <jni.h>

#include <deque>
#include <optional>
#include <vector>

#include "core/base/function_ref.h"
#include "core/classfile/descriptor.h"
#include "runtime/support/exceptions.h"
#include "runtime/threads/java_thread.h"

// Foreign code runs as a blocked thread, so the collector never waits for it. Each JNI function makes the
// thread a running one for as long as it takes, and catches whatever is thrown meanwhile.
//
// A jobject is the address of a root, with its kind in the low two bits: a Handle of the thread for a local
// reference, and an entry in one of the VM's root tables for a global or a weak one. A jmethodID is a Method,
// and a jfieldID a Field.
namespace demi {

// One thread's JNIEnv. Unless it says otherwise, a member needs the thread to be running.
class JniEnvironment : public JNIEnv, Pinned {
 public:
  explicit JniEnvironment(JavaThread& owner);

  // These two also serve a blocked thread.
  static JniEnvironment& of(JavaThread& thread);
  static JniEnvironment& of(JNIEnv* env) { return *static_cast<JniEnvironment*>(env); }

  JavaThread& thread;

  // Runs `action` for foreign code, which sees what it throws as the pending exception. False if it threw.
  bool enter(FunctionRef<void()> action) noexcept;

  Ref resolve(jobject reference) const;
  Handle handle(jobject reference) const { return {thread, resolve(reference)}; }
  jobject newLocal(Ref object);
  jobject newGlobal(Ref object, bool isWeak) const;
  // Does nothing to a reference of another kind.
  void deleteReference(jobject reference, jobjectRefType kind);
  static jobjectRefType kindOf(jobject reference);

  void pushFrame() { frames_.push_back({.locals = locals_.size(), .deleted = deleted_.size()}); }
  // Does nothing unless the current native method has pushed one.
  void popFrame();

  // Blocked threads may ask this.
  bool hasException() const { return hasException_; }
  const Handle& exception() const { return exception_; }
  void setException(const Handle& exception);
  Handle takeException();

  // In between, the thread counts as running, so no collection begins and nothing moves.
  void beginCritical();
  void endCritical();

  // A reference becomes a local one. Narrow values come extended to the whole union, and only the member of
  // their own type is read.
  jvalue toValue(JavaType type, Slot slot);
  Slot toSlot(JavaType type, jvalue value) const;

 private:
  friend class NativeCallScope;

  struct Frame {
    size_t locals;
    size_t deleted;
  };

  void catchPendingException();
  void popFramesTo(size_t count);

  std::deque<Handle> locals_;
  std::vector<Handle*> deleted_;  // for reuse, so that a loop which deletes what it makes needs no more room
  std::vector<Frame> frames_;
  size_t fixedFrames_ = 0;  // those that belong to the current native method's call, or to its callers
  Handle exception_;
  bool hasException_ = false;
  uint32_t criticalDepth_ = 0;
  std::optional<HostCallScope> critical_;
};

// One call from the VM out to foreign code, whose local references end with it.
class NativeCallScope : Pinned {
 public:
  explicit NativeCallScope(JniEnvironment& env);
  ~NativeCallScope();

  // Runs the foreign code, and then throws the exception that it left pending.
  void run(FunctionRef<void()> foreignCode);

 private:
  JniEnvironment& env_;
  size_t outerFrames_;
  size_t outerFixedFrames_;
  Handle outerException_;
};

}  // namespace demi
