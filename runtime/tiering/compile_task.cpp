#include "runtime/tiering/compile_task.h"

#include <algorithm>

#include "core/model/loader.h"
#include "gc/heap.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/class_loading.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/compile_commands.h"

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

CompileRequest CompileTask::request() const {
  return {.method = id_.method,
          .level = id_.level,
          .osrBci = id_.isOsr() ? std::optional(static_cast<uint32_t>(id_.osrBci)) : std::nullopt,
          .maySpeculate = maySpeculate_};
}

void CompileTask::abandon(const JitLock& /*lock*/, const DeadGroups& groups) {
  deadGroups_.push_back(groups);
  isAbandoned_.set(true);
}

void CompileTask::checkStillWanted() {
  if (isAbandoned() || vm_.isTerminating()) throw Abandoned{};
}

void CompileTask::releaseRoots() {
  if (roots_.empty()) return;
  vm_.safepoints().withoutPauses([&] {
    for (const Ref* root : roots_) vm_.globalRoots().remove(root);
  });
}

void CompileTask::betweenPauses(FunctionRef<void()> action) {
  vm_.safepoints().withoutPauses([&] {
    checkStillWanted();
    action();
  });
}

const Ref* CompileTask::rootFor(BareRef object) {
  if (object == Ref::Null) return nullptr;
  const auto known = std::ranges::find_if(roots_, [object](const Ref* root) { return *root == object; });
  return known != roots_.end() ? *known : roots_.emplace_back(vm_.globalRoots().add(object));
}

const Flags& CompileTask::flags() { return vm_.flags(); }

Log& CompileTask::log() { return vm_.log(); }

const Stubs& CompileTask::stubs() { return stubs_; }

const HeapAccess& CompileTask::heap() { return vm_.heap().access(); }

const KnownJdk& CompileTask::jdk() { return jdk_; }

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
                                                            : &vm_.jdk().primitive(element);
    return component != nullptr ? component->arrayClass.get() : nullptr;
  }
  Class* type = nullptr;
  betweenPauses([&] { type = demi::findLoadedClass(loader, name); });
  return type;
}

Class* CompileTask::classWithId(ClassId id) {
  Class* type = nullptr;
  betweenPauses([&] { type = __atomic_load_n(heap().classes + std::to_underlying(id), __ATOMIC_ACQUIRE); });
  return type;
}

ResolutionCell& CompileTask::cellAt(Method& method, uint32_t bci) {
  const JitLock lock(mutex_);
  return siteCellAt(lock, method, bci);
}

bool CompileTask::mayInline(Method& callee) { return commands_.mayInline(callee); }

void CompileTask::noteInlining(uint32_t depth, uint32_t bci, Method& callee, bool isInlined,
                               const char* reason) {
  if (!recordsInlining_) return;
  inlining_.push_back({.depth = depth,
                       .bci = bci,
                       .callee = CompileId{.method = &callee}.describe(),
                       .isInlined = isInlined,
                       .reason = reason});
}

}  // namespace demi
