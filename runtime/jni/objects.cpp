// JNI's functions on references, objects, monitors, exceptions and direct buffers.
#include <cstdio>
#include <cstdlib>

#include "core/base/descriptors.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jni/functions.h"
#include "runtime/jni/jni_state.h"
#include "runtime/jni/process.h"
#include "runtime/jni/versions.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/type_errors.h"
#include "runtime/natives/internal/direct_buffer.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

Handle sameObject(JniEnvironment& /*env*/, const Handle& object) { return object; }

template <bool kIsWeak>
jobject newGlobalReference(JniEnvironment& env, const Handle& object) {
  return env.newGlobal(object.ref(), kIsWeak);
}

template <jobjectRefType kKind>
void deleteReferenceOfKind(JniEnvironment& env, jobject reference) {
  env.deleteReference(reference, kKind);
}

// There is always room for local references.
jint ensureLocalCapacity(JNIEnv* /*env*/, jint capacity) { return capacity < 0 ? JNI_ERR : JNI_OK; }

jint pushLocalFrame(JniEnvironment& env, jint capacity) {
  if (capacity >= 0) env.pushFrame();
  return ensureLocalCapacity(&env, capacity);
}

Handle popLocalFrame(JniEnvironment& env, const Handle& result) {
  env.popFrame();
  return result;
}

bool areSameObject(JniEnvironment& /*env*/, const Handle& a, const Handle& b) { return a == b; }

Handle allocateInstance(JniEnvironment& env, Class& type) { return allocateUninitialized(env.thread, type); }

Handle classOfObject(JniEnvironment& env, const Handle& object) {
  return mirrorOf(env.thread, requireNonNull(env.thread, object).type());
}

bool isNullOrInstance(JniEnvironment& /*env*/, const Handle& object, const Class& type) {
  return !object || object.type().isSubtypeOf(type);
}

bool isVirtualThread(JniEnvironment& env, const Handle& object) {
  return env.thread.vm.jdk().isAtLeast(jdk::Version::Jdk21) && isInstanceOf(object, jdk::kVirtualThread);
}

template <auto operation>
jint onMonitor(JniEnvironment& env, const Handle& object) {
  operation(env.thread, requireNonNull(env.thread, object).ref());
  return JNI_OK;
}

jint throwExisting(JniEnvironment& env, const Handle& exception) {
  requireInstance(env.thread, exception, jdk::kThrowable);
  env.setException(exception);
  return JNI_OK;
}

jint throwWithMessage(JniEnvironment& env, Class& type, const char* message) {
  JavaThread& thread = env.thread;
  const std::string_view descriptor = message == nullptr ? jdk::kWithoutMessage : jdk::kWithMessage;
  Method* constructor = type.findMethod("<init>", descriptor);
  if (constructor == nullptr) {
    throwNew(thread, errors::kNoSuchMethod, "{}: method '{}' not found", type.javaName(),
             sourceMethodOf("", "<init>", descriptor));
  }
  const Handle exception = allocateUninitialized(thread, type);
  message == nullptr ? call(thread, *constructor, exception)
                     : call(thread, *constructor, exception, newString(thread, message));
  return throwExisting(env, exception);
}

Handle pendingExceptionOf(JniEnvironment& env) { return env.exception(); }

void clearException(JniEnvironment& env) { env.takeException(); }

void describeException(JniEnvironment& env) {
  JavaThread& thread = env.thread;
  const Handle exception = env.takeException();
  if (!exception) return;
  const std::string prefix =
      fmt::format("Exception in thread \"{}\" ", toUtf8(thread, getField(thread.object(), jdk::kThreadName)));
  const bool wasPrinted = completes(thread, [&] {
    const Handle stream = getStatic(thread, jdk::kSystemErr);
    call(thread, jdk::kPrintStreamPrint, stream, newString(thread, prefix));
    call(thread, jdk::kThrowablePrintStackTrace, exception);
  });
  if (wasPrinted) return;
  // Java can no longer run, or the exception cannot print itself.
  thread.pendingException = Ref::Null;
  const bool isThrowable = isInstanceOf(exception, jdk::kThrowable);
  const Handle message = isThrowable ? getField(exception, jdk::kThrowableMessage) : Handle();
  writeAndFlush(stderr, fmt::format("{}{}{}\n", prefix, exception.type().javaName(),
                                    message ? ": " + toUtf8(thread, message) : ""));
}

// The one way in which Demi ends its host: the caller has asked for just that, and expects no return.
void abortOnRequest(JNIEnv* env, const char* message) {
  const JniHooks& hooks = JniEnvironment::of(env).thread.vm.jni().hooks;
  hooks.print(stderr, fmt::format("FATAL ERROR in native method: {}\n", message != nullptr ? message : ""));
  if (hooks.onAbort != nullptr) hooks.onAbort();
  std::abort();
}

Handle wrapMemory(JniEnvironment& env, void* address, jlong capacity) {
  if (capacity < 0 || capacity > INT32_MAX) {
    throwNew(env.thread, errors::kIllegalArgument, "JNI NewDirectByteBuffer passed capacity {}", capacity);
  }
  return newDirectBuffer(env.thread, address, static_cast<int32_t>(capacity));
}

bool isDirectBuffer(const Handle& object) {
  return isInstanceOf(object, jdk::kBuffer) && isInstanceOf(object, jdk::kDirectBuffer);
}

void* directBufferAddress(JniEnvironment& /*env*/, const Handle& buffer) {
  return isDirectBuffer(buffer) ? getField<void*>(buffer, jdk::kBufferAddress) : nullptr;
}

jlong directBufferCapacity(JniEnvironment& /*env*/, const Handle& buffer) {
  return isDirectBuffer(buffer) ? getField(buffer, jdk::kBufferCapacity) : -1;
}

jint javaVmOfThread(JniEnvironment& env, JavaVM** vm) {
  *vm = &JniVm::of(env.thread.vm);
  return JNI_OK;
}

}  // namespace

void requireInstance(JavaThread& thread, const Handle& object, jdk::ClassRow type) {
  if (!isInstanceOf(requireNonNull(thread, object), type))
    throwClassCast(thread, object.type(), loadBootClass(thread, type));
}

Handle allocateUninitialized(JavaThread& thread, Class& type) {
  if (!type.isConcrete() || type.kind == ClassKind::Mirror) {
    throwNew(thread, errors::kInstantiationException, "{}", type.javaName());
  }
  initializeClass(thread, type);
  return newInstance(thread, type);
}

void* allocateCopy(JavaThread& thread, size_t size, jboolean* isCopy) {
  void* memory = std::malloc(std::max<size_t>(size, 1));
  if (memory == nullptr) throwOutOfMemory(thread, "C heap space");
  if (isCopy != nullptr) *isCopy = JNI_TRUE;
  return memory;
}

void addObjectFunctions(JniTable& table) {
  table.GetVersion = [](JNIEnv* env) {
    return newestJniVersion(JniEnvironment::of(env).thread.vm.config().javaRelease);
  };
  table.set(JniTable::kIsVirtualThread, kJni<isVirtualThread>);
  table.GetJavaVM = kJniStatus<javaVmOfThread>;

  table.NewLocalRef = kJni<sameObject>;
  table.NewGlobalRef = kJni<newGlobalReference<false>>;
  table.NewWeakGlobalRef = kJni<newGlobalReference<true>>;
  table.DeleteLocalRef = kJni<deleteReferenceOfKind<JNILocalRefType>>;
  table.DeleteGlobalRef = kJni<deleteReferenceOfKind<JNIGlobalRefType>>;
  table.DeleteWeakGlobalRef = kJni<deleteReferenceOfKind<JNIWeakGlobalRefType>>;
  table.GetObjectRefType = [](JNIEnv* /*env*/, jobject reference) {
    return JniEnvironment::kindOf(reference);
  };
  table.EnsureLocalCapacity = ensureLocalCapacity;
  table.PushLocalFrame = kJniStatus<pushLocalFrame>;
  table.PopLocalFrame = kJni<popLocalFrame>;

  table.IsSameObject = kJni<areSameObject>;
  table.AllocObject = kJni<allocateInstance>;
  table.GetObjectClass = kJni<classOfObject>;
  table.IsInstanceOf = kJni<isNullOrInstance>;
  table.MonitorEnter = kJniStatus<onMonitor<enterMonitor>>;
  table.MonitorExit = kJniStatus<onMonitor<exitMonitor>>;

  table.Throw = kJniStatus<throwExisting>;
  table.ThrowNew = kJniStatus<throwWithMessage>;
  table.ExceptionCheck = [](JNIEnv* env) -> jboolean { return JniEnvironment::of(env).hasException(); };
  table.ExceptionOccurred = kJni<pendingExceptionOf>;
  table.ExceptionClear = kJni<clearException>;
  table.ExceptionDescribe = kJni<describeException>;
  table.FatalError = abortOnRequest;

  table.NewDirectByteBuffer = kJni<wrapMemory>;
  table.GetDirectBufferAddress = kJni<directBufferAddress>;
  table.GetDirectBufferCapacity = kJniStatus<directBufferCapacity>;
}

}  // namespace demi
