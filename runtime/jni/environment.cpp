#include "runtime/jni/environment.h"

#include "core/model/root_table.h"
#include "runtime/jni/process.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

constexpr uintptr_t kReferenceKindMask = 3;
static_assert(alignof(Ref) > kReferenceKindMask && JNIWeakGlobalRefType <= kReferenceKindMask);

jobject tagRoot(const void* root, jobjectRefType kind) {
  return std::bit_cast<jobject>(std::bit_cast<uintptr_t>(root) | kind);
}

jobjectRefType tagOf(jobject reference) {
  return static_cast<jobjectRefType>(std::bit_cast<uintptr_t>(reference) & kReferenceKindMask);
}

template <class Root>
Root* rootOf(jobject reference) {
  return std::bit_cast<Root*>(std::bit_cast<uintptr_t>(reference) & ~kReferenceKindMask);
}

// No constructor can run any more, and none is needed.
Handle newEndingError(JavaThread& thread) {
  const Handle error = newInstance(thread, loadBootClass(thread, errors::kError));
  const std::string message = thread.vm.ending() == Vm::Ending::Exit
                                  ? fmt::format("The VM has exited with status {}", thread.vm.exitStatus())
                                  : "The VM has been terminated";
  setField(error, jdk::kThrowableMessage, newString(thread, message));
  return error;
}

}  // namespace

JniEnvironment::JniEnvironment(JavaThread& owner) : JNIEnv{&jniFunctions()}, thread(owner) { updateGate(); }

JniEnvironment& JniEnvironment::of(JavaThread& thread) {
  if (!thread.jniState) thread.jniState = std::make_shared<JniEnvironment>(thread);
  return *static_cast<JniEnvironment*>(thread.jniState.get());
}

Slot JniEnvironment::finishCall(JavaType type, jvalue result) {
  openWrappersFrame();
  if (criticalDepth_ != 0) {
    // It has left a region open.
    criticalDepth_ = 1;
    endCritical();
    thread.leaveBlocked();
  }
  const Handle exception = takeException();
  // The result of a call that throws may be anything.
  const Slot value = exception ? Slot{} : toSlot(type, result);
  const Handle object = type == JavaType::Reference ? Handle(thread, value.as<BareRef>()) : Handle();
  while (!frames_.back().belongsToCall) dropFrame();
  dropFrame();
  // Foreign code may have cleared the error that told it of the VM's end, but cannot undo that.
  thread.poll();
  if (exception) throwObject(thread, exception);
  return object ? Slot::of(object.ref()) : value;
}

void JniEnvironment::catchPendingException() {
  setException(Handle(thread, std::exchange(thread.pendingException, Ref::Null)));
  if (!thread.isTerminating()) return;
  // What unwinds a finished VM is no Throwable, so foreign code must not see it, even if the heap is full.
  if (completes(thread, [&] { setException(newEndingError(thread)); })) return;
  setPendingNativeOutOfMemory(thread);
  setException(Handle(thread, std::exchange(thread.pendingException, Ref::Null)));
}

jobjectRefType JniEnvironment::kindOf(jobject reference) {
  return reference != nullptr && tagOf(reference) == JNIInvalidRefType ? JNILocalRefType : tagOf(reference);
}

BareRef JniEnvironment::resolve(jobject reference) const {
  DEMI_ASSERT(!thread.isBlocked());
  if (reference == nullptr) return Ref::Null;
  if (tagOf(reference) == JNILocalRefType) return rootOf<Local>(reference)->object.ref();
  const BareRef object = *rootOf<Ref>(reference);
  return tagOf(reference) == JNIWeakGlobalRefType ? BareRef(thread.heap.keepAlive(object)) : object;
}

jobject JniEnvironment::newLocal(BareRef object) {
  if (object == Ref::Null) return nullptr;
  Local*& deleted = deletedAt(frames_.size());
  if (deleted == nullptr)
    return tagRoot(&locals_.emplace_back(thread, object, frames_.size()), JNILocalRefType);
  Local* local = std::exchange(deleted, deleted->nextDeleted);
  local->object = Handle(thread, object);
  return tagRoot(local, JNILocalRefType);
}

jobject JniEnvironment::newGlobal(BareRef object, bool isWeak) const {
  if (object == Ref::Null) return nullptr;
  return isWeak ? tagRoot(thread.vm.weakRoots().add(object), JNIWeakGlobalRefType)
                : tagRoot(thread.vm.globalRoots().add(object), JNIGlobalRefType);
}

void JniEnvironment::deleteReference(jobject reference, jobjectRefType kind) {
  if (tagOf(reference) != kind) return;
  if (kind != JNILocalRefType) {
    (kind == JNIGlobalRefType ? thread.vm.globalRoots() : thread.vm.weakRoots())
        .remove(rootOf<Ref>(reference));
  } else if (auto* local = rootOf<Local>(reference); local->object && local->depth <= frames_.size()) {
    local->object = Handle();
    local->nextDeleted = std::exchange(deletedAt(local->depth), local);
  }
}

void JniEnvironment::popFrame() {
  if (!frames_.empty() && !frames_.back().belongsToCall) dropFrame();
}

void JniEnvironment::dropFrame() {
  const Frame frame = frames_.back();
  frames_.pop_back();
  while (locals_.size() > frame.locals) locals_.pop_back();
}

void JniEnvironment::setException(const Handle& exception) {
  exception_ = exception;
  hasException_ = static_cast<bool>(exception);
  updateGate();
}

Handle JniEnvironment::takeException() {
  if (!hasException_) return {};
  const Handle exception = exception_;
  setException({});
  return exception;
}

void JniEnvironment::beginCritical() {
  if (criticalDepth_++ != 0) return;
  thread.enterFromHost();
  ++thread.criticalRegions;
}

void JniEnvironment::endCritical() {
  if (criticalDepth_ == 0) return;
  if (--criticalDepth_ != 0) return;
  --thread.criticalRegions;
  thread.returnToHost();
}

jvalue JniEnvironment::toValue(JavaType type, Slot slot) {
  if (type == JavaType::Reference) return {.l = newLocal(slot.as<BareRef>())};
  return {.j = isWide(type) ? slot.as<int64_t>() : slot.as<int32_t>()};
}

Slot JniEnvironment::toSlot(JavaType type, jvalue value) const {
  switch (type) {
    case JavaType::Reference: return Slot::of(resolve(value.l));
    case JavaType::Boolean: return Slot::of(value.z != 0);
    case JavaType::Byte: return Slot::of(value.b);
    case JavaType::Char: return Slot::of(value.c);
    case JavaType::Short: return Slot::of(value.s);
    case JavaType::Int:
    case JavaType::Float: return Slot::of(value.i);
    default: return Slot::of(value.j);
  }
}

NativeCallScope::NativeCallScope(JniEnvironment& env) : env_(env) {
  env.openWrappersFrame();
  outerFrames_ = env.frames_.size();
  env.pushFrame(true);
  outerException_ = env.takeException();
}

// The frame is still there only if making the arguments failed.
NativeCallScope::~NativeCallScope() {
  while (env_.frames_.size() > outerFrames_) env_.dropFrame();
  if (outerException_) env_.setException(outerException_);
}

Slot NativeCallScope::run(JavaType resultType, FunctionRef<jvalue()> foreignCode) {
  const jvalue result = [&] {
    const BlockingScope blocking(env_.thread);
    return foreignCode();
  }();
  return env_.finishCall(resultType, result);
}

}  // namespace demi
