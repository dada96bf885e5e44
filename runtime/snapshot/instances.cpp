#include "runtime/snapshot/instances.h"

#include <algorithm>

#include "core/base/snapshot_writer.h"
#include "gc/heap.h"
#include "runtime/jdk/fresh.h"

namespace demi {
namespace {

constexpr auto kSurveyed = std::to_array<jdk::ClassRow>({jdk::kClass,
                                                         jdk::kClassLoader,
                                                         jdk::kMemberName,
                                                         jdk::kResolvedMethodName,
                                                         jdk::kThread,
                                                         jdk::kContinuation,
                                                         jdk::kFileDescriptor,
                                                         jdk::kZipSource,
                                                         jdk::kRandom,
                                                         jdk::kSplittableRandom,
                                                         jdk::kNativeLibrary,
                                                         jdk::kRawNativeLibrary,
                                                         jdk::kNativeEntryPoint,
                                                         jdk::kNativeSegment,
                                                         jdk::kRandomDevices,
                                                         jdk::kSha1Random,
                                                         jdk::kHashRandom,
                                                         jdk::kHmacRandom,
                                                         jdk::kCipherRandom,
                                                         jdk::kVmManagement});

void forEachAddressField(const Class& type, FunctionRef<void(const Field&)> visit) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (jdk::holdsAddress(field)) visit(field);
    }
  }
}

bool isSurveyed(const LoadedJdk& known, const Class& type) {
  bool hasAddress = false;
  forEachAddressField(type, [&](const Field& /*field*/) { hasAddress = true; });
  return hasAddress || std::ranges::any_of(kSurveyed, [&](jdk::ClassRow row) {
           return known.find(row) != nullptr && type.isSubtypeOf(known[row]);
         });
}

}  // namespace

Instances::Instances(JavaThread& thread) : thread_(thread) {
  const NoSafepointScope noSafepoint;
  std::vector<Ref> ignored;
  std::vector<std::vector<Ref>*> listsById;
  thread.vm.heap().forEachObject([&](Object* object, const Class& type) {
    const size_t id = std::to_underlying(type.id);
    if (id >= listsById.size()) listsById.resize(2 * id);
    if (listsById[id] == nullptr)
      listsById[id] = isSurveyed(thread.vm.jdk(), type) ? &byClass_[&type] : &ignored;
    if (listsById[id] != &ignored) listsById[id]->push_back(thread.heap.encode(object));
  });
}

void Instances::forEach(jdk::ClassRow row, FunctionRef<void(const Handle&)> visit) const {
  const Class* wanted = thread_.vm.jdk().find(row);
  for (const auto& [type, objects] : byClass_) {
    if (wanted == nullptr || !type->isSubtypeOf(*wanted)) continue;
    for (const SavedRef object : objects) visit(Handle(thread_, object));
  }
}

void Instances::forEachAddress(FunctionRef<void(const Handle&, uint32_t)> visit) const {
  for (const auto& entry : byClass_) {
    forEachAddressField(*entry.first, [&](const Field& field) {
      for (const SavedRef object : entry.second) visit(Handle(thread_, object), field.offset);
    });
  }
}

bool hasRun(const Class& type, jdk::MethodRow row) {
  return std::ranges::any_of(type.methods, [&](const Method& method) {
    return row.matches(method) && method.decoded.get() != nullptr;
  });
}

void* copyOfField(const SnapshotWriter& out, const Handle& object, size_t offset) {
  const NoSafepointScope noSafepoint;
  return &out.copyOf(*object.thread().heap.decode(object.ref())->at<std::byte>(offset));
}

void clearSavedField(const SnapshotWriter& out, const Handle& object, jdk::FieldRow field) {
  *static_cast<Ref*>(copyOfField(out, object, fieldOffset(object, field))) = Ref::Null;
}

}  // namespace demi
