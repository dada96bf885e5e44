#include "runtime/snapshot/restoring.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/flag_table.h"
#include "core/base/log.h"
#include "core/base/snapshot_reader.h"
#include "gc/heap.h"
#include "runtime/invoke/linking_state.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/first_classes.h"
#include "runtime/loader/native_binder.h"
#include "runtime/natives/internal/signal.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exception_cache.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/string_table.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/fresh_properties.h"
#include "runtime/snapshot/saved_continuations.h"
#include "runtime/snapshot/saved_resources.h"
#include "runtime/snapshot/saved_threads.h"
#include "runtime/snapshot/seeds.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

// Each first write to a counter copies a page of the snapshot, which so few calls would not repay.
constexpr uint32_t kCallsOfShortProgram = 10'000;

void restoreCaches(Vm& vm, SnapshotReader& in) {
  ExceptionCache& exceptions = vm.exceptionCache();
  exceptions.spareError = vm.globalRoots().add(in.take<SavedRef>());
  for (Published<const Ref*>& root : exceptions.prototypes) {
    if (const auto prototype = in.take<SavedRef>(); prototype != Ref::Null)
      root.set(vm.globalRoots().add(prototype));
  }
  LinkingState& linking = vm.linkingState();
  linking.lastLambdaNumber = in.take<uint32_t>();
  for (auto left = in.take<size_t>(); left > 0; --left) {
    const std::string_view key = in.takeText();
    linking.linkerStubs.emplace(key, in.take<Method*>());
  }
  for (Class* type : in.takeArray<Class*>()) vm.nativeBinder().replaceMethodsOf(*type);
}

// Whoever sets a threshold wants to see it at work.
bool tunesTiering(const VmConfig& config) {
  return !config.flags.BackgroundCompilation ||
         std::ranges::any_of(config.givenFlags, [](const FlagInfo* flag) {
           return std::string_view(flag->name).contains("Threshold") &&
                  !std::string_view(flag->name).contains("Tenuring");
         });
}

void restoreCode(Vm& vm, SnapshotReader& in, const AddressShift& shift, bool isBoot) {
  SavedCode& code = vm.tiering().savedCode();
  std::string_view whyNot = code.restore(in, shift);
  if (whyNot.empty() && isBoot && tunesTiering(vm.config())) {
    code.drop();
    whyNot = "the flags say when to compile";
  }
  if (!whyNot.empty()) vm.log().info(LogTag::Cds, "Not using the snapshot's code: {}", whyNot);
}

void logSavedClasses(Vm& vm) {
  if (!vm.log().isEnabled(LogTag::ClassLoad)) return;
  vm.classes().visitGroups([&](const ClassGroup& group) {
    for (const Class* type : group.classes) {
      if (type->file.empty()) continue;
      const std::string_view module = type->isTrusted ? bootImage(vm).moduleOf(packageOf(type->name)) : "";
      vm.log().info(LogTag::ClassLoad, "{} source: {}{}", type->javaName(),
                    module.empty() || type->isHidden ? "snapshot" : "jrt:/", type->isHidden ? "" : module);
    }
  });
}

}  // namespace

SnapshotCopy::SnapshotCopy(const SnapshotFile& file, bool avoidsSavedAddress)
    : file_(file),
      lease_(file.pages(), avoidsSavedAddress),
      wanted_(lease_.address()),
      memory_(file.header().bitmap - file.header().metadata, 0, VirtualMemory::Commit::Later,
              wanted_ != 0 ? wanted_ + file.header().metadata : 0) {
  lease_.mapCopy({memory_.begin(), memory_.size()}, file.header().metadata);
}

void SnapshotCopy::restore(JavaThread& main, FunctionRef<void()> noteBooted) const {
  main.checkNativeStack();
  Vm& vm = main.vm;
  const SnapshotHeader& header = file_.header();
  const Origin& origin = file_.origin();
  if (!origin.image.matches(FileStamp::of(vm.classes().imageStatus())))
    throw SnapshotError("the JDK has changed while the VM was starting");
  const auto entry = std::bit_cast<uintptr_t>(vm.tiering().interpreterEntry());
  const AddressShift shift{
      .address = header.address,
      .ofContents = std::bit_cast<uintptr_t>(memory_.begin()) - (header.address + header.metadata),
      .ofImage = std::bit_cast<uintptr_t>(bootImage(vm).bytes().data()) -
                 (header.address - AddressShift::kImageDistance),
      .ofStubs = entry != 0 ? entry - header.interpreterEntry : wanted_ - header.address};
  const bool isRelocated = lease_.relocate({memory_.begin(), memory_.size()}, header.metadata, shift);

  // In the order of saving.cpp. No object moves until all references have been taken from the stream.
  SnapshotReader in(memory_.begin() + (header.afterOrigin - header.metadata));
  const uint64_t collections = vm.heap().collectionCount();
  vm.classes().restore(in, vm.globalRoots());
  if (!vm.classes().metadata.hasRoomFor(0) && !origin.isBoot)
    throw SnapshotError("its classes do not fit in this VM's limit on metadata");
  vm.jdk().restore(in);
  const bool fits = vm.heap().restore(in, [&](std::span<std::byte> pages, size_t offset) {
    lease_.mapCopy(pages, offset);
    lease_.relocate(pages, offset, shift);
  });
  if (!fits)
    throw SnapshotError(fmt::format("its objects do not fit in a heap of {} KB", vm.heap().maxBytes() / kKB));
  describeReferences(vm);
  vm.strings().restore(in);
  restoreCaches(vm, in);
  restoreCode(vm, in, shift, origin.isBoot);
  vm.threadProtocol().restore(in);
  const RestoredThreads threads(main, in);
  RestoredContinuations continuations(main, in);
  vm.firstStreams().restore(main, in);
  restoreSeeds(main, in);
  const RestoredResources resources(main, in);
  const auto signals = in.take<decltype(SignalActions::wanted)>();
  DEMI_CHECK(vm.heap().collectionCount() == collections);
  if (!tunesTiering(vm.config())) main.overlookCalls(kCallsOfShortProgram);
  logSavedClasses(vm);
  noteBooted();

  continuations.freeze();
  resources.acquire();
  if (origin.isBoot) shuffleSets(main);
  refreshThreadIds(main);
  if (main.threadObject == Ref::Null) {
    vm.threadProtocol().createThreadObject(main, "main");
    setField(main.object(), jdk::kThreadContextClassLoader, call(main, jdk::kGetSystemClassLoader));
  }
  refreshProperties(main, origin);
  for (size_t number = 0; number < signals.size(); ++number) {
    if (signals[number] != 0) setSignalAction(main, static_cast<int32_t>(number), signals[number]);
  }
  threads.release();
  vm.log().info(LogTag::Cds, "Using the {}snapshot {}{}", origin.isBoot ? "boot " : "", file_.name(),
                isRelocated ? ", at another address" : "");
}

}  // namespace demi
