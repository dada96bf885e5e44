#include "runtime/loader/construction.h"

#include <bit>

#include "gc/heap.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/class_builder.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Its entries in the class table and in its group's list.
constexpr size_t kClassEntryBytes = 32;

}  // namespace

Construction::Construction(JavaThread& current, GroupState& owner)
    : thread(current),
      group(owner),
      lock_(current, current.vm.classes().definitionMutex),
      start_(owner.definitions.mark()) {}

Construction::~Construction() {
  if (isCommitted_) return;
  arena().rollBack(start_);
  if (interfaceId_) thread.vm.classes().releaseInterfaceId(*interfaceId_);
  if (id_ != ClassId::None) thread.vm.heap().releaseClassId(id_);
}

uint32_t Construction::takeInterfaceId() {
  return interfaceId_.emplace(thread.vm.classes().allocateInterfaceId());
}

void Construction::checkIn() const {
  thread.poll();
  if (!group.meter->hasRoomFor(0) && !makeMetadataRoom(thread)) throw NoRoomForClass{kMetaspace};
}

Handle Construction::commit(Class& type, FunctionRef<void()> keep) {
  Heap& heap = thread.vm.heap();
  if (!makeMetadataRoom(thread)) throw NoRoomForClass{kMetaspace};
  id_ = heap.allocateClassId();
  if (id_ == ClassId::None) {
    heap.unloadClasses(thread, true);
    id_ = heap.allocateClassId();
    if (id_ == ClassId::None) throw NoRoomForClass{"Compressed class space"};
  }
  {
    const NoSafepointLock lock(group.mutex);
    group.classes.reserve(std::bit_ceil(group.classes.size() + 1));
  }
  // The first few classes get their mirrors once java.lang.Class is there.
  const bool needsMirror = thread.vm.jdk().find(jdk::kClass) != nullptr;
  const Handle mirror = needsMirror ? tryNewMirror(thread, type) : Handle();
  if (needsMirror && !mirror) throw NoRoomForClass{kJavaHeapSpace};

  // From here on the collector knows the class, and so its mirror may move.
  const NoSafepointScope noSafepoint;
  isCommitted_ = true;
  type.id = id_;
  type.mirror = mirror.ref();
  heap.bindClass(type);
  keep();
  const NoSafepointLock lock(group.mutex);
  group.classes.push_back(&type);
  group.tables.add(kClassEntryBytes);
  return mirror;
}

}  // namespace demi
