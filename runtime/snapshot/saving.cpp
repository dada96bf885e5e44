#include "runtime/snapshot/saving.h"

#include <fmt/core.h>

#include <exception>

#include "codecache/code_cache.h"
#include "compiler/foreign_function.h"
#include "core/model/profile.h"
#include "core/model/saved_metadata.h"
#include "gc/heap.h"
#include "runtime/interpreter/frame_maps.h"
#include "runtime/interpreter/quickening.h"
#include "runtime/invoke/linking_state.h"
#include "runtime/jdk/fresh.h"
#include "runtime/jdk/layouts.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/natives/internal/signal.h"
#include "runtime/objects/exception_cache.h"
#include "runtime/objects/string_table.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/fresh_properties.h"
#include "runtime/snapshot/instances.h"
#include "runtime/snapshot/saved_continuations.h"
#include "runtime/snapshot/saved_resources.h"
#include "runtime/snapshot/saved_threads.h"
#include "runtime/snapshot/seeds.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/tiering.h"
#include "runtime/tiering/tiering_state.h"

namespace demi {
namespace {

// How long a thread may take to come to rest.
constexpr int64_t kPatienceMillis = 2000;
// Cleaning one object may leave another to be cleaned, as a jar does its inflaters.
constexpr int kMostCleaningRounds = 4;
// Copying a method's code out of the boot snapshot takes as long as interpreting it about this often.
constexpr uint32_t kCallsBeforeBootCode = 100;
constexpr uint32_t kBackEdgesBeforeBootCode = 1000;

// All that happens in the pause.
class Saver {
 public:
  Saver(JavaThread& thread, const SaveOptions& options, TakenSnapshot& snapshot)
      : thread_(thread),
        vm_(thread.vm),
        options_(options),
        header_(snapshot.header),
        out_(snapshot.contents) {
    vm_.classes().visitGroups([&](const ClassGroup& group) {
      classes_.insert(classes_.end(), group.classes.begin(), group.classes.end());
    });
    for (const Class* type : classes_) {
      if (type->state.get() == ClassState::Initializing)
        throw SnapshotError(fmt::format("the class {} is being initialized", type->javaName()));
      for (Method& method : type->methods) {
        if (method.decoded.get() != nullptr) methods_.push_back(&method);
      }
    }
  }

  void run() {
    const Instances instances(thread_);
    const HeldResources resources(thread_, instances);
    refuseHostImplementations();
    if (isBoot()) std::ranges::for_each(methods_, [](Method* method) { coolDown(method->body()); });
    layOut();
    Origin::save(thread_, out_, isBoot(), resources.sources());
    header_.afterOrigin = out_.position() - header_.address;

    // restoring.cpp takes these in the same order.
    vm_.classes().save(out_, options_.bootMetadataBytes.value_or(SIZE_MAX));
    vm_.jdk().save(out_);
    vm_.heap().save(out_);
    vm_.strings().save(out_);
    saveCaches();
    code_ = vm_.tiering().savedCode().save(out_, methods_);
    vm_.threadProtocol().save(out_);
    saveThreads(thread_, out_);
    saveContinuations(thread_, instances, out_);
    vm_.firstStreams().save(thread_, out_);
    forgetArguments(instances, out_);
    saveSeeds(thread_, instances, out_);
    resources.save(out_);
    out_.put(vm_.signalActions().wanted);

    for (Class* type : classes_) relocateClass(out_, *type, [this](Method& method) { finishMethod(method); });
    if (isBoot()) forgetEarlyInitialization();
    for (const jdk::ClassRow row : jdk::kWithVmPointer) {
      instances.forEach(row, [&](const Handle& object) {
        const NoSafepointScope noSafepoint;
        out_.relocateWord(thread_.heap.decode(object.ref())->at<std::byte>(Object::kVmPointerOffset));
      });
    }
    if (kAssertions) verify();
  }

 private:
  bool isBoot() const { return options_.bootMetadataBytes.has_value(); }

  // The class that demi_implement makes has no name, so no host could bind its methods again.
  void refuseHostImplementations() const {
    for (Method* method : methods_) {
      const Class& type = *method->holder;
      const ForeignFunction* function = method->body().foreignFunction.get();
      if (function != nullptr && function->convention == ForeignFunction::Convention::Host && type.isTrusted)
        throw SnapshotError("the VM has the host's implementation of " +
                            type.directInterfaces[0]->javaName());
    }
  }

  // What the warm-up did says nothing of what a program will do.
  static void coolDown(MethodBody& body) {
    body.invocations = body.backEdges = {};
    if (MethodProfile* profile = body.profile.get()) profile->clear();
    if (TieringState* state = body.tiering.get()) *state = {.cells = state->cells};
  }

  // A program may set a property before it first uses such a class. The code in the snapshot need not test
  // for that, since what has run often enough to be compiled is only reached by way of an instance.
  void forgetEarlyInitialization() const {
    for (const jdk::ClassRow row : jdk::kInitializedByProgram) {
      const Class* type = vm_.jdk().find(row);
      if (type == nullptr || !type->isInitialized()) continue;
      out_.copyOf(type->state).set(ClassState::Linked);
      for (Method* method : methods_) {
        if (method->holder != type) restoreInitializationChecks(out_, *method, type->name);
      }
    }
  }

  void layOut() {
    header_.heapSpan = vm_.heap().span();
    vm_.heap().keepIn(out_);
    vm_.classes().keepIn(out_);
    const Bytes image = bootImage(vm_).bytes();
    if (image.size() > AddressShift::kImageDistance) throw SnapshotError("the JDK's image is over 2 GB");
    out_.refer(image.data(), image.size(), header_.address - AddressShift::kImageDistance);
    header_.interpreterEntry = header_.address - AddressShift::kCodeDistance;
    if (const auto* entry = static_cast<const uint8_t*>(vm_.tiering().interpreterEntry())) {
      const uint8_t* start = vm_.codeCache().start();
      const CodeBlob& stubs = *vm_.codeCache().findBlob(entry);
      out_.refer(start, (stubs.entry() - start) + stubs.instructions().size(), header_.interpreterEntry);
      header_.interpreterEntry += entry - start;
    }
    out_.layOut();
  }

  void saveCaches() const {
    const ExceptionCache& exceptions = vm_.exceptionCache();
    out_.put(*exceptions.spareError);
    for (const Published<const Ref*>& root : exceptions.prototypes)
      out_.put(root.get() != nullptr ? *root.get() : Ref::Null);
    const LinkingState& linking = vm_.linkingState();
    out_.put(linking.lastLambdaNumber.load());
    out_.put(linking.linkerStubs.size());
    for (const auto& [key, stub] : linking.linkerStubs) {
      out_.putText(key);
      out_.putPointer(stub);
    }
    // Native methods are bound again when they are called, but replacements were bound when they were linked.
    const auto isReplaced = [](const Method& method) {
      const MethodBody* body = method.decoded.get();
      return body != nullptr && method.hasBytecode() && body->nativeFunction.get() != nullptr;
    };
    std::vector<const Class*> replaced;
    std::ranges::copy_if(classes_, std::back_inserter(replaced), [&](const Class* type) {
      if (jdk::kReflection.matches(*type)) return type->isLinked();
      return !options_.staysInProcess && std::ranges::any_of(type->methods, isReplaced);
    });
    out_.putPointers(replaced);
  }

  void finishMethod(const Method& method) const {
    out_.setWord(&method.entry, header_.interpreterEntry);
    const auto code = code_.find(&method);
    const bool hasCode = code != code_.end();
    out_.copyOf(method.awaitsSavedCode).set(hasCode && !isBoot());
    const MethodBody* body = method.decoded.get();
    if (body == nullptr) return;
    // Which of Reflection's methods are replaced depends on the grants.
    if (options_.staysInProcess && (method.access.isNative() || !jdk::kReflection.matches(*method.holder)))
      out_.copyOf(body->nativeFunction).set(body->nativeFunction.get());
    if (body->foreignFunction.get() != nullptr) out_.copyOf(body->wasBoundByHost) = true;
    relocateQuickenedCode(out_, *body);
    relocateFrameMaps(out_, *body);
    out_.relocate(body->tiering);
    const TieringState* state = body->tiering.get();
    if (state == nullptr) return;
    out_.relocate(state->cells);
    for (const SiteCell* cell = state->cells; cell != nullptr; cell = cell->next)
      out_.relocate(cell->value, cell->method, cell->next);
    out_.copyOf(state->savedCode) = hasCode ? code->second : 0;
    if (!hasCode) return;
    // If the code is not installed after all, the policy hears of the method at once, and compiles it.
    out_.copyOf(body->invocations.notifyAt).set(isBoot() ? kCallsBeforeBootCode : 0);
    out_.copyOf(body->backEdges.notifyAt).set(isBoot() ? kBackEdgesBeforeBootCode : 0);
  }

  // Metadata that was restored has dead objects in it, whose pointers nothing relocates.
  void verify() const {
    if (vm_.config().snapshot == nullptr && out_.findUnrelocated(SnapshotWriter::Kind::Metadata) != nullptr)
      DEMI_UNREACHABLE("a snapshot has a pointer that was not relocated");
  }

  JavaThread& thread_;
  Vm& vm_;
  const SaveOptions& options_;
  SnapshotHeader& header_;
  SnapshotWriter& out_;
  std::vector<Class*> classes_;
  std::vector<Method*> methods_;  // those that have a body
  SavedCode::Places code_;
};

// Returns what is still not at rest when the time is up.
std::optional<std::string> awaitRest(JavaThread& thread, bool isExiting, int64_t deadline) {
  for (;; thread.poll()) {
    {
      const BlockingScope blocking(thread);
      thread.vm.tiering().awaitIdleCompilers();
    }
    std::optional<std::string> restless;
    bool isCompiling = false;
    bool hasSleepers = false;
    thread.vm.safepoints().stopTheWorld(&thread, "Snapshot", [&] {
      restless = findRestlessThread(thread, isExiting);
      if (const std::optional cause = restless ? findAwaitableResource(thread.vm) : std::nullopt)
        restless = cause;
      isCompiling = !thread.vm.tiering().areCompilersIdle();
      for (const JavaThread* other : thread.vm.safepoints().pausedThreads())
        hasSleepers |= other->resumption && !other->hasBegun;
    });
    if (!restless && !isCompiling) return std::nullopt;
    if (restless && monotonicNanos() >= deadline) return restless;
    // A dormant thread from an earlier snapshot has to take up its wait before that can be saved.
    if (hasSleepers) thread.vm.threads().wakeDormant();
    const BlockingScope blocking(thread);
    thread.event.park(deadlineAfterMillis(1));
  }
}

}  // namespace

void requireSavableFlags(const Flags& flags) {
  if (flags.UseEpsilonGC) throw SnapshotError("saving takes a collection, which -XX:+UseEpsilonGC rules out");
}

std::unique_ptr<TakenSnapshot> takeSnapshot(JavaThread& thread, const SaveOptions& options) {
  Vm& vm = thread.vm;
  requireSavableFlags(vm.flags());
  requireDispensable(thread);
  if (thread.threadObject != Ref::Null) vm.firstStreams().flush(thread);
  int64_t deadline = deadlineAfterMillis(kPatienceMillis);
  for (int round = 1;; ++round) {
    if (const std::optional restless = awaitRest(thread, options.isExiting, deadline))
      throw SnapshotError(*restless);
    std::unique_ptr<TakenSnapshot> snapshot;
    std::optional<std::string> restless;
    std::exception_ptr failure;
    // Asked before the collection, in which the time of a short wait may run out.
    const auto isAtRest = [&] {
      restless = findRestlessThread(thread, options.isExiting);
      return !restless && vm.tiering().areCompilersIdle();
    };
    const auto saveIfReady = [&] {
      // Cleaners may yet close what is garbage. The boot snapshot leaves that to each VM, whose threads for
      // it then stay dormant.
      if (vm.heap().hasPendingReferences() && round < kMostCleaningRounds && !options.bootMetadataBytes)
        return;
      if (!vm.tiering().areCompilersIdle()) return;
      auto taken = std::make_unique<TakenSnapshot>();
      Saver(thread, options, *taken).run();
      snapshot = std::move(taken);
    };
    // The collector would take an exception for its own failure.
    const bool hasCollected = vm.heap().afterFullCollection(thread, isAtRest, [&] {
      try {
        saveIfReady();
      } catch (const RestlessThread& woken) {
        restless = woken.reason;
      } catch (...) {
        failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
    if (snapshot) return snapshot;
    thread.poll();
    if (!hasCollected) throw SnapshotError("the heap cannot be collected");
    if (round < kMostCleaningRounds) deadline = deadlineAfterMillis(kPatienceMillis);
    if (restless && monotonicNanos() >= deadline) throw SnapshotError(*restless);
  }
}

}  // namespace demi
