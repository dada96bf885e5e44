#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/base/quota.h"
#include "core/classfile/jasmin.h"
#include "gc/heap.h"
#include "gc/heap_host.h"
#include "runtime/loader/boot_class_source.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/dependent_code.h"
#include "runtime/loader/first_classes.h"
#include "runtime/loader/native_binder.h"
#include "runtime/loader/type_errors.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exception_cache.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/executor.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/string_table.h"
#include "runtime/objects/strings.h"
#include "runtime/options/java_home.h"
#include "runtime/options/vm_config.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"
#include "tests/core/refusal.h"

namespace demi {

// A VM with one thread, a heap and the class loader, and nothing above that. It reads Object, String and the
// exceptions from the JDK's image, but runs none of the JDK's code: it stands in for the little that the
// loader calls. A test's own classes are Jasmin text, in which a bar ends a line.
class UnbootedVm : public Vm, HeapHost, ThreadHost, Executor, DependentCode, NativeBinder {
 public:
  UnbootedVm() {
    parts_.config = &config_;
    parts_.flags = &config_.flags;
    parts_.log = &log_;
    parts_.globalRoots = &globalRoots_;
    parts_.weakRoots = &weakRoots_;
    parts_.nativeMemory = &nativeMemory_;
    parts_.jdk = &jdk_;
    parts_.safepoints = &safepoints_;
    parts_.threads = &threads_;
    parts_.threadHost = this;
    parts_.monitors = &monitors_;
    parts_.strings = &strings_;
    parts_.exceptionCache = &exceptionCache_;
    parts_.classSource = &classSource_;
    parts_.executor = this;
    parts_.classes = &classes_;
    parts_.castMessages = &castMessages_;
    parts_.dependentCode = this;
    parts_.nativeBinder = this;
    parts_.heap = &heap_;
    thread_ = &threads_.attach(false);
    loadFirstClasses(thread());
    const auto file =
        assembleJasmin(".class ToyLoader\n.super java/lang/ClassLoader", "ToyLoader.j").front().file;
    loaderClass_ = &defineClass(thread(), classes_.boot(), {.file = file});
  }
  ~UnbootedVm() override { threads_.remove(thread()); }

  JavaThread& thread() const { return *thread_; }

  // A ClassLoader that has the classes in `source`, and asks `parent`, or else the boot loader, for any
  // other.
  Handle newLoader(const std::string& source, const Handle& parent = {}) {
    const Handle object = newInstance(thread(), *loaderClass_);
    setField(object, jdk::kClassLoaderParent, parent);
    auto& files = files_[&loaderOf(thread(), object)];
    files.clear();
    for (AssembledClass& type : assembleJasmin(withLineBreaks(source), "Toy.j"))
      files[type.name] = std::move(type.file);
    return object;
  }
  Class& load(const Handle& loader, std::string_view name) const {
    return loadClass(thread(), loaderOf(thread(), loader), name);
  }

  // "java.lang.VerifyError: MESSAGE" or the like, or "nothing".
  std::string thrownBy(FunctionRef<void()> action) const {
    if (completes(thread(), action)) return "nothing";
    const Handle thrown(thread(), std::exchange(thread().pendingException, Ref::Null));
    if (!isInstanceOf(thrown, jdk::kThrowable)) return "termination";
    const Handle message = getField(thrown, jdk::kThrowableMessage);
    return thrown.type().javaName() + (message ? ": " + toUtf8(thread(), message) : "");
  }

  // What the loader has asked of the floors above it, in order.
  std::vector<std::string> calls;  // of the test's own methods, as "A.<clinit>"
  std::vector<std::string> unloaded;
  std::map<std::string, NativeFunction, std::less<>> natives;  // by the method's name

 protected:
  // For a method of the test's own.
  virtual Slot runOwnMethod(Method& /*method*/, const Slot* /*arguments*/) { return {}; }

  void visitStack(ExecutionStack& stack, const RootScanner& scan) override {
    for (LockStack::Entry& entry : stack.heldLocks()) scan(entry.object);
  }

 private:
  static VmConfig smallConfig() {
    VmConfig config;
    chooseJdk(config);
    config.flags.MaxHeapSize = 16 * kMB;
    config.flags.VerifyBeforeGC = config.flags.VerifyAfterGC = true;
    return config;
  }

  Slot call(JavaThread& current, Method& method, const Slot* arguments) noexcept override {
    Slot result{};
    completes(current, [&] {
      if (method.holder->loader->isBoot()) {
        result = standInFor(method, arguments);
      } else {
        calls.push_back(fmt::format("{}.{}", method.holder->name, method.name()));
        result = runOwnMethod(method, arguments);
      }
    });
    return result;
  }
  Slot standInFor(const Method& method, const Slot* arguments) {
    const auto argument = [&](size_t index) { return fromSlot<Handle>(thread(), arguments[index]); };
    if (method.name() == "loadClass") return toSlot(findWith(argument(0), argument(1)));
    if (method.isConstructor() && method.descriptor() == "(Ljava/lang/String;)V")
      setField(argument(0), jdk::kThrowableMessage, argument(1));
    return {};
  }
  Handle findWith(const Handle& object, const Handle& javaName) {
    std::string name = toUtf8(thread(), javaName);
    std::ranges::replace(name, '.', '/');
    Loader& loader = loaderOf(thread(), object);
    const auto file = files_[&loader].find(name);
    Class* type =
        file != files_[&loader].end()
            ? &defineClass(thread(), loader, {.file = file->second, .name = name})
            : findClass(thread(), loaderOf(thread(), getField(object, jdk::kClassLoaderParent)), name);
    if (type == nullptr) throwNew(thread(), errors::kClassNotFound, "{}", name);
    return mirrorOf(thread(), *type);
  }
  bool walkCompiledFrames(const CompiledExit& /*exit*/, FrameVisitor /*visit*/) override { return true; }

  const void* interpreterEntry() const override { return nullptr; }
  void extendHierarchy(JavaThread& /*thread*/, Class& /*type*/, FunctionRef<void()> link) override { link(); }
  void unload(std::span<ClassGroup* const> groups, FunctionRef<void()> unlink) override {
    unlink();
    for (const ClassGroup* group : groups) {
      for (const Class* type : group->classes) unloaded.emplace_back(type->name);
      delete group;
    }
  }

  bool bind(JavaThread& /*thread*/, Method& method) override {
    const auto found = natives.find(method.name());
    if (found != natives.end())
      method.body().nativeFunction.set(reinterpret_cast<const void*>(found->second));
    return found != natives.end();
  }
  void replaceMethodsOf(Class& /*type*/) override {}

  void stopTheWorld(Thread& /*thread*/, FunctionRef<void()> pause) override {
    safepoints_.stopTheWorld(thread_, "Collect", pause);
  }
  size_t unloadableMetadataBytes() override { return classes_.unloadableMetadata.used(); }
  void visitThreads(FunctionRef<void(Thread&)> visit) override { visit(thread()); }
  void visitRoots(const RootScanner& scan) override { scan(globalRoots_); }
  void visitWeakRoots(const RootScanner& scan) override {
    strings_.scanRoots(scan);
    scan(weakRoots_);
  }
  void visitGroups(FunctionRef<void(ClassGroup&)> visit) override { classes_.visitGroups(visit); }
  CodeCache* codeCache() override { return nullptr; }
  uint32_t watchCode() override { return 0; }
  void visitActiveGroups(FunctionRef<void(ClassGroup&)> /*keep*/) override {}
  void unload(std::span<ClassGroup* const> groups) override { classes_.unload(*this, groups); }
  void referencesBecamePending() override {}
  void collectionFailed() override { terminate(Ending::NoMemory); }

  void throwError(JavaThread& current, ThreadError error) override { throwThreadError(current, error); }
  void setPendingOutOfMemory(JavaThread& current) noexcept override { setPendingNativeOutOfMemory(current); }
  void run(JavaThread& /*thread*/) override {}
  void depart(JavaThread& /*thread*/) override {}
  bool isInForeignCode(JavaThread& /*thread*/) override { return false; }

  bool shutDown() override { return false; }
  void actOnOutOfMemory(JavaThread& /*thread*/, std::string_view /*what*/) override {}
  void exitAndUnwind(JavaThread& /*thread*/, int /*status*/) override {}
  void unwindThreads() override { threads_.terminateAll(); }

  VmConfig config_ = smallConfig();
  LogSink sink_;
  Log log_{sink_};
  Quota nativeMemory_;
  LoadedJdk jdk_{static_cast<jdk::Version>(findJdk().release)};
  ClassRegistry classes_{config_.flags};
  BootClassSource classSource_;
  CastMessages castMessages_;
  RootTable globalRoots_;
  RootTable weakRoots_;
  StringTable strings_{classes_.metadata};
  ExceptionCache exceptionCache_;
  MonitorTable monitors_;
  Heap heap_{config_.flags, log_, *this};
  const uint64_t serial_ = newVmSerial();
  Safepoints safepoints_{*this, serial_};
  ThreadRegistry threads_{*this, serial_};

  JavaThread* thread_ = nullptr;
  Class* loaderClass_ = nullptr;
  std::map<const Loader*, std::map<std::string, std::vector<uint8_t>>> files_;
};

// The start of a class or an interface, in the form that UnbootedVm takes.
inline std::string toyClass(std::string_view name, std::string_view super = "java/lang/Object") {
  return fmt::format("|.class public {}|.super {}|", name, super);
}
inline std::string toyInterface(std::string_view name) {
  return fmt::format("|.bytecode 52.0|.interface public {}|.super java/lang/Object|", name);
}
// `header` is like "public static f(I)V".
inline std::string toyMethod(std::string_view header, std::string_view code = "return") {
  return fmt::format("|.method {}|.limit stack 8|.limit locals 8|{}|.end method|", header, code);
}

}  // namespace demi
