#include "runtime/tiering/compile_task.h"

#include <algorithm>
#include <new>

#include "core/model/loader.h"
#include "gc/heap.h"
#include "runtime/jdk/traits.h"
#include "runtime/jdk/well_known.h"
#include "runtime/loader/class_loading.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/jit.h"
#include "runtime/tiering/memory_shortage.h"

namespace demi {
namespace {

template <class T>
T loadConstantField(BarePtr<Object> object, size_t offset) {
  const NoSafepointScope noSafepoint;
  T value;
  __atomic_load(object->at<T>(offset), &value, __ATOMIC_ACQUIRE);
  return value;
}

}  // namespace

CompileTask::CompileTask(Jit& jit, const CompileId& id)
    : jit_(jit),
      id_(id),
      request_{.method = id.method,
               .level = id.level,
               .osrBci = id.isOsr() ? std::optional(static_cast<uint32_t>(id.osrBci)) : std::nullopt,
               .maySpeculate = jit.policy.maySpeculate(*id.method)} {
  ifMemoryAllows([&] { jit_.events.started(id_); });
}

void CompileTask::abandon(const DeadGroups& groups) {
  deadGroups_.push_back(groups);
  isAbandoned_.set(true);
}

void CompileTask::run() {
  try {
    compileAndInstall();
  } catch (const Abandoned&) {
    reportDiscarded(jit_.vm.isTerminating() ? "the VM is ending" : "classes were unloaded");
  } catch (const std::bad_alloc&) {
    reportDiscarded("out of native memory");
    const Lock lock(jit_.mutex);
    CompilePolicy::onEvicted(method());
  }
  ifMemoryAllows([this] { endHistoryIfFull(); });
  if (roots_.empty()) return;
  jit_.vm.threads().withoutPauses([&] {
    for (const Ref* root : roots_) jit_.vm.globalRoots().remove(root);
  });
}

void CompileTask::endHistoryIfFull() {
  if (const Lock lock(jit_.mutex); !jit_.events.isHistoryFull()) return;
  jit_.vm.threads().withoutPauses([this] {
    const Lock lock(jit_.mutex);
    jit_.events.endHistory();
  });
}

void CompileTask::reportDiscarded(std::string_view reason) {
  const Lock lock(jit_.mutex);
  ifMemoryAllows([&] { jit_.events.discarded(id_, reason); });
}

void CompileTask::checkStillWanted() {
  if (isAbandoned_.get() || jit_.vm.isTerminating()) throw Abandoned{};
}

void CompileTask::compileAndInstall() {
  checkStillWanted();
  // Compiling adds profiles and other metadata.
  if (method().holder->group->meter->isOverdrawn()) {
    const Lock lock(jit_.mutex);
    jit_.events.discarded(id_, "no room for metadata");
    CompilePolicy::onEvicted(method());
    return;
  }
  const std::expected code = compile(request_, *this);
  if (!inlining_.empty()) {
    const Lock lock(jit_.mutex);
    jit_.events.compiled(id_, std::move(inlining_));
  }
  if (!code) {
    const Lock lock(jit_.mutex);
    jit_.events.bailedOut(id_, code.error().reason);
    CompilePolicy::onBailout(id_);
    return;
  }
  size_t wanted = tryInstall(*code);
  if (wanted > 0 && jit_.pressure.makeRoom(wanted, id_)) wanted = tryInstall(*code);
  if (wanted > 0) {
    const Lock lock(jit_.mutex);
    jit_.events.discarded(id_, "no room in the code cache");
    CompilePolicy::onEvicted(method());
  }
  if (!isAbandoned_.get()) jit_.pressure.afterCompilation();
}

size_t CompileTask::tryInstall(const CompiledCode& code) {
  size_t wanted = 0;
  betweenPauses([&] {
    const Lock lock(jit_.mutex);
    bool isValid = !isAbandoned_.get();
    code.debugInfo.view().forEachDependency(
        [&](const Dependency& dependency) { isValid &= dependency.holds(); });
    if (!isValid) {
      jit_.events.discarded(id_, "a class was loaded that it assumed would not be");
    } else if (NMethod* nmethod = jit_.cache.add(id_, code)) {
      jit_.events.installed(*nmethod);
      jit_.installed.publish(*nmethod);
    } else {
      wanted = jit_.cache.blockSizeFor(code);
    }
  });
  return wanted;
}

void CompileTask::betweenPauses(FunctionRef<void()> action) {
  jit_.vm.threads().withoutPauses([&] {
    checkStillWanted();
    action();
  });
}

const Ref* CompileTask::rootFor(BareRef object) {
  if (object == Ref::Null) return nullptr;
  const auto known = std::ranges::find_if(roots_, [object](const Ref* root) { return *root == object; });
  return known != roots_.end() ? *known : roots_.emplace_back(jit_.vm.globalRoots().add(object));
}

const Flags& CompileTask::flags() { return jit_.flags; }

Log& CompileTask::log() { return jit_.log; }

const Stubs& CompileTask::stubs() { return jit_.stubs; }

const HeapAccess& CompileTask::heap() { return jit_.vm.heap().access(); }

const Ref* CompileTask::objectAt(const Ref* place) {
  const Ref* root = nullptr;
  betweenPauses([&] { root = rootFor(*place); });
  return root;
}

const Ref* CompileTask::readReference(const Ref* object, size_t offset) {
  const Ref* root = nullptr;
  betweenPauses([&] {
    const NoSafepointScope noSafepoint;
    root = rootFor(loadConstantField<Ref>(heap().object(*object), offset));
  });
  return root;
}

uint64_t CompileTask::readBits(const Ref* object, size_t offset, uint32_t sizeShift) {
  uint64_t bits = 0;
  betweenPauses([&] {
    const BarePtr holder = heap().object(*object);
    switch (sizeShift) {
      case 0: bits = loadConstantField<uint8_t>(holder, offset); break;
      case 1: bits = loadConstantField<uint16_t>(holder, offset); break;
      case 2: bits = loadConstantField<uint32_t>(holder, offset); break;
      default: bits = loadConstantField<uint64_t>(holder, offset);
    }
  });
  return bits;
}

Class* CompileTask::findLoadedClass(Loader& loader, std::string_view name) {
  if (name.starts_with('[')) {
    const std::string_view descriptor = name.substr(1);
    const JavaType element = typeOfDescriptor(descriptor);
    const Class* component = element == JavaType::Reference ? findLoadedClass(loader, classNameOf(descriptor))
                                                            : &jit_.vm.wellKnown().primitive(element);
    return component != nullptr ? component->arrayClass.get() : nullptr;
  }
  Class* type = nullptr;
  betweenPauses([&] { type = demi::findLoadedClass(loader, name); });
  return type;
}

Class* CompileTask::findBootClass(std::string_view name) {
  return findLoadedClass(bootLoader(jit_.vm), name);
}

Class* CompileTask::classWithId(ClassId id) {
  Class* type = nullptr;
  betweenPauses([&] { type = __atomic_load_n(heap().classes + std::to_underlying(id), __ATOMIC_ACQUIRE); });
  return type;
}

ResolutionCell& CompileTask::cellAt(Method& method, uint32_t bci) {
  const Lock lock(jit_.mutex);
  return siteCellAt(method, bci);
}

bool CompileTask::countsAsCaller(const Method& method) { return !isSkippedByCallerChecks(method); }

bool CompileTask::mayInline(Method& callee) { return jit_.commands.mayInline(callee); }

void CompileTask::noteInlining(uint32_t depth, uint32_t bci, Method& callee, bool isInlined,
                               const char* reason) {
  if (!jit_.events.wantsInlining()) return;
  inlining_.push_back({.depth = depth,
                       .bci = bci,
                       .callee = CompileId{.method = &callee}.describe(),
                       .isInlined = isInlined,
                       .reason = reason});
}

}  // namespace demi
