// Throwable, StackTraceElement and NullPointerException.
#include "core/base/flags.h"
#include "core/classfile/null_pointer_message.h"
#include "core/model/class.h"
#include "runtime/invoke/member_name.h"
#include "runtime/natives/native.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

Handle recordStack(JavaThread& thread, const Handle& self, int32_t /*unused*/) {
  fillInStackTrace(thread, self);
  return self;
}

void describeTrace(JavaThread& thread, const Handle& elements, const Backtrace& trace) {
  if (std::cmp_not_equal(requireNonNull(thread, elements).length(), trace.depth())) {
    throwNew(thread, errors::kIndexOutOfBounds);
  }
  trace.describe(thread, elements);
}

void describeTraceOfThrowable(JavaThread& thread, const Handle& elements, const Handle& throwable) {
  describeTrace(thread, elements,
                Backtrace(getField(requireNonNull(thread, throwable), jdk::kThrowableBacktrace)));
}

void describeStoredTrace(JavaThread& thread, const Handle& elements, const Handle& stored,
                         int32_t /*depth*/) {
  describeTrace(thread, elements, Backtrace(stored));
}

void initStackTraceElement(JavaThread& thread, const Handle& element, const Handle& frame) {
  Method& method = methodOfMemberName(getField(frame, jdk::kStackFrameInfoMemberName));
  describeFrame(thread, element, method, getField(frame, jdk::kStackFrameInfoBci));
}

Handle explainNullPointer(JavaThread& thread, const Handle& self) {
  if (!thread.vm.flags().ShowCodeDetailsInExceptionMessages) return {};
  const std::optional<JavaFrame> origin = Backtrace(getField(self, jdk::kThrowableBacktrace)).origin(thread);
  if (!origin || !origin->method->hasBytecode()) return {};
  Method& method = *origin->method;
  const std::string message = nullPointerMessage(method.holder->pool, method.body().code, method.descriptor(),
                                                 method.isStatic(), origin->bci);
  return message.empty() ? Handle() : newString(thread, message);
}

}  // namespace

DEMI_NATIVES(Throwable, "java/lang/Throwable") = {
    {"fillInStackTrace", "(I)Ljava/lang/Throwable;", kNative<recordStack>},
};

DEMI_NATIVES(BacktraceElement, "java/lang/StackTraceElement") = {
    {"initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V",
     kNative<describeTraceOfThrowable>, jdk::k17},
    {"initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V",
     kNative<describeStoredTrace>, jdk::kSince21},
    {"initStackTraceElement", "(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V",
     kNative<initStackTraceElement>},
};

DEMI_NATIVES(NullPointer, "java/lang/NullPointerException") = {
    {"getExtendedNPEMessage", "()Ljava/lang/String;", kNative<explainNullPointer>},
};

}  // namespace demi
