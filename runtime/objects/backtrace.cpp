#include "runtime/objects/backtrace.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/flags.h"
#include "core/base/mutex.h"
#include "core/classfile/modified_utf8.h"
#include "core/model/class.h"
#include "core/model/loader.h"
#include "core/model/root_table.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jdk/traits.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exception_cache.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr size_t kUsualStackDepth = 64;
constexpr size_t kOwnersSearched = 8;

// A trace starts where its throwable was made: below fillInStackTrace, and then below the constructors.
class ConstructionFilter {
 public:
  explicit ConstructionFilter(const Class* throwable) : throwable_(throwable) {}

  bool skips(const Method& method) {
    if (throwable_ == nullptr) return false;
    if (throwable_->isSubtypeOf(*method.holder)) {
      if (!isInConstructors_ && method.name() == jdk::kFillInStackTraceName) return true;
      isInConstructors_ = true;
      if (method.isConstructor()) return true;
    }
    throwable_ = nullptr;
    return false;
  }

 private:
  const Class* throwable_;
  bool isInConstructors_ = false;
};

bool isHiddenInTraces(Method& method) {
  using enum MethodBody::Visibility;
  auto& visibility = method.body().visibility;
  if (visibility.get() == Unknown) visibility.set(isHiddenFrame(method) ? Hidden : Shown);
  return visibility.get() == Hidden;
}

Handle lastLongTrace(JavaThread& thread) {
  ExceptionCache& cache = thread.vm.exceptionCache();
  const Lock lock(cache.lastLongTraceMutex);
  return cache.lastLongTrace != nullptr ? Handle(thread, thread.heap.keepAlive(*cache.lastLongTrace))
                                        : Handle();
}

// As Backtrace::toObject, but the object may be one that an earlier exception has too.
Handle sharedObjectFor(JavaThread& thread, const Backtrace& trace) {
  if (Handle last = lastLongTrace(thread); last && trace.isStoredIn(last)) return last;
  const Handle stored = trace.toObject(thread);
  ExceptionCache& cache = thread.vm.exceptionCache();
  RootTable& roots = thread.vm.weakRoots();
  const Lock lock(cache.lastLongTraceMutex);
  if (const Ref* old = std::exchange(cache.lastLongTrace, roots.add(stored.ref()))) roots.remove(old);
  return stored;
}

void describeModule(const Handle& element, const Handle& module) {
  if (!module) return;
  setField(element, jdk::kStackTraceElementModuleName, getField(module, jdk::kModuleName));
  const Handle descriptor = getField(module, jdk::kModuleDescriptorField);
  if (const Handle version = descriptor ? getField(descriptor, jdk::kModuleDescriptorVersion) : Handle()) {
    setField(element, jdk::kStackTraceElementModuleVersion, getField(version, jdk::kModuleVersionText));
  }
}

}  // namespace

Backtrace::Frame Backtrace::Frame::of(const JavaFrame& frame, bool followsHiddenFrame) {
  const Class& holder = *frame.method->holder;
  const auto methodIndex = static_cast<uint64_t>(frame.method - holder.methods.data());
  return {std::to_underlying(holder.id) | (methodIndex << kMethodShift) | (uint64_t{frame.bci} << kBciShift) |
          (static_cast<uint64_t>(followsHiddenFrame) << kHiddenShift)};
}

Method& Backtrace::Frame::method(const Thread& thread) const {
  return thread.heap.classes[bitsBetween(0, kMethodShift)]->methods[bitsBetween(kMethodShift, kBciShift)];
}

Backtrace Backtrace::ofThrowable(JavaThread& current, const Class& throwable) {
  const size_t maxDepth = maxStackTraceDepth(current);
  Backtrace trace;
  trace.frames_.reserve(kUsualStackDepth);
  ConstructionFilter construction(&throwable);
  bool followsHiddenFrame = false;
  walkStack(current, [&](const JavaFrame& frame) {
    if (trace.depth() == maxDepth) return false;
    if (frame.method->access.isAbstract() || construction.skips(*frame.method)) return true;
    // Reflection reads a trace to tell a wrong argument from an exception of the method that it called.
    const bool isHidden = isHiddenInTraces(*frame.method) &&
                          (!current.vm.flags().ShowHiddenFrames || isAccessorCode(*frame.method));
    if (!isHidden) trace.append(current, frame, followsHiddenFrame);
    followsHiddenFrame = isHidden;
    return true;
  });
  return trace;
}

Backtrace Backtrace::ofFrames(JavaThread& current, FunctionRef<void(FrameVisitor)> walk, bool showsHidden,
                              size_t maxDepth) {
  Backtrace trace;
  walk([&](const JavaFrame& frame) {
    if (trace.depth() == maxDepth) return false;
    if (!frame.method->access.isAbstract() && (showsHidden || !isHiddenInTraces(*frame.method)))
      trace.append(current, frame, false);
    return true;
  });
  return trace;
}

Backtrace Backtrace::ofThread(JavaThread& current, const JavaThread& target, size_t maxDepth) {
  const auto walk = [&](FrameVisitor visit) { walkPlatformStack(current.vm, target.stack, visit); };
  return ofFrames(current, walk, true, maxDepth);
}

Backtrace::Backtrace(Handle stored) {
  if (!stored) return;
  if (stored.type().kind == ClassKind::ReferenceArray) {
    for (int32_t i = 1; i < stored.length(); ++i) owners_.push_back(stored.element(i));
    stored = stored.element(0);
  }
  frames_.reserve(stored.length());
  for (const uint64_t word : stored.elements<uint64_t>()) frames_.push_back({word});
}

void Backtrace::append(JavaThread& thread, const JavaFrame& frame, bool followsHiddenFrame) {
  const Class& holder = *frame.method->holder;
  frames_.push_back(Frame::of(frame, followsHiddenFrame));
  if (holder.group->isPermanent) return;
  // Naming a group twice does no harm, and searching them all would be quadratic.
  for (const Handle& owner : std::span(owners_).last(std::min(owners_.size(), kOwnersSearched))) {
    if (classOfMirror(owner).group == holder.group) return;
  }
  owners_.push_back(mirrorOf(thread, holder));
}

std::optional<JavaFrame> Backtrace::origin(JavaThread& thread) const {
  if (frames_.empty() || frames_[0].followsHiddenFrame()) return std::nullopt;
  return JavaFrame{.method = &frames_[0].method(thread), .bci = frames_[0].bci()};
}

void Backtrace::describe(JavaThread& thread, const Handle& elements) const {
  for (size_t i = 0; i < depth(); ++i) {
    thread.poll();
    describeFrame(thread, requireNonNull(thread, elements.element(i)), frames_[i].method(thread),
                  frames_[i].bci());
  }
}

Handle Backtrace::toStackTraceElements(JavaThread& thread) const {
  Class& type = initializeBootClass(thread, jdk::kStackTraceElement);
  const Handle elements = newObjectArray(thread, type, static_cast<int32_t>(depth()));
  for (size_t i = 0; i < depth(); ++i) elements.setElement(i, newInstance(thread, type));
  describe(thread, elements);
  return elements;
}

Handle Backtrace::toObject(JavaThread& thread) const {
  const Handle words = newPrimitiveArray(thread, JavaType::Long, static_cast<int32_t>(depth()));
  const BareSpan elements = words.elements<uint64_t>();
  for (size_t i = 0; i < elements.size(); ++i) elements.set(i, frames_[i].bits);
  if (owners_.empty()) return words;

  const Handle parts =
      newObjectArray(thread, thread.vm.jdk()[jdk::kObject], static_cast<int32_t>(owners_.size() + 1));
  parts.setElement(0, words);
  for (size_t i = 0; i < owners_.size(); ++i) parts.setElement(i + 1, owners_[i]);
  return parts;
}

bool Backtrace::isStoredIn(const Handle& stored) const {
  const Handle words = stored.type().kind == ClassKind::ReferenceArray ? stored.element(0) : stored;
  return std::ranges::equal(frames_, words.elements<uint64_t>(), {}, &Frame::bits);
}

size_t maxStackTraceDepth(const JavaThread& thread) {
  const int64_t limit = thread.vm.flags().MaxJavaStackTraceDepth;
  return limit == 0 ? SIZE_MAX : static_cast<size_t>(limit);
}

void fillInStackTrace(JavaThread& thread, const Handle& throwable) {
  if (!thread.vm.flags().StackTraceInThrowable) return;
  const Backtrace trace = Backtrace::ofThrowable(thread, throwable.type());
  Handle stored;
  try {
    const bool isLong = trace.depth() > kUsualStackDepth && trace.depth() == maxStackTraceDepth(thread);
    stored = isLong ? sharedObjectFor(thread, trace) : trace.toObject(thread);
  } catch (const PendingException&) {
    takePendingException(thread);
  }
  setField(throwable, jdk::kThrowableBacktrace, stored);
  setField(throwable, jdk::kThrowableDepth, static_cast<int32_t>(stored ? trace.depth() : 0));
}

Handle internedNameOf(JavaThread& thread, const Class& type) {
  const Handle mirror = mirrorOf(thread, type);
  const uint32_t cache = fieldOffset(mirror, jdk::kClassName);
  if (!mirror.get<Handle>(cache)) {
    const Handle name = internString(thread, type.javaName());
    mirror.set(cache, name);
  }
  return mirror.get<Handle>(cache);
}

void describeFrame(JavaThread& thread, const Handle& element, Method& method, uint32_t bci) {
  const Class& holder = *method.holder;
  const Handle mirror = mirrorOf(thread, holder);
  setField(element, jdk::kStackTraceElementDeclaringClassObject, mirror);
  setField(element, jdk::kStackTraceElementDeclaringClass, internedNameOf(thread, holder));
  setField(element, jdk::kStackTraceElementMethodName, internString(thread, method.name()));
  setField(element, jdk::kStackTraceElementLineNumber, method.lineNumber(bci));
  if (const std::string_view file = holder.sourceFile(); !file.empty()) {
    setField(element, jdk::kStackTraceElementFileName, internString(thread, file));
  }
  if (const Handle loader = javaLoaderOf(thread, *holder.loader)) {
    setField(element, jdk::kStackTraceElementClassLoaderName, getField(loader, jdk::kClassLoaderName));
  }
  describeModule(element, getField(mirror, jdk::kClassModule));
}

std::string describeStack(JavaThread& thread) {
  std::string text;
  size_t left = std::min<size_t>(maxStackTraceDepth(thread), Flags{}.MaxJavaStackTraceDepth);
  walkStack(thread, [&](const JavaFrame& frame) {
    Method& method = *frame.method;
    if (isHiddenInTraces(method)) return true;
    const std::string_view file = method.holder->sourceFile();
    std::string place = file.empty() ? "Unknown Source" : toUtf8(file);
    if (const int32_t line = method.lineNumber(frame.bci); line >= 0 && !file.empty())
      place += fmt::format(":{}", line);
    text += fmt::format("\tat {}.{}({})\n", toUtf8(method.holder->javaName()), toUtf8(method.name()),
                        method.access.isNative() ? "Native Method" : place);
    return --left != 0;
  });
  return text;
}

}  // namespace demi
