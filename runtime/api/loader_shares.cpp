// How much of the heap each plugin keeps alive. That is its classes' instances and static fields, and
// whatever only those lead to, such as the arrays in its maps.
#include "runtime/api/loader_shares.h"

#include <algorithm>
#include <map>

#include "core/model/class_group.h"
#include "gc/heap.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/loader/class_loading.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

struct Share {
  uint64_t bytes = 0;
  uint64_t objects = 0;
  std::string name = "the JDK, the class path and the host";
  Handle loader;
};

// nullptr for an object that is no plugin's.
const Loader* pluginOf(const HeapAccess& heap, BareRef ref, const Class& type) {
  const NoSafepointScope noSafepoint;
  const Loader* loader = type.loader;
  if (type.kind == ClassKind::Mirror) loader = heap.decode(ref)->vmPointer<Class>()->loader;
  if (type.kind == ClassKind::ClassLoader && heap.decode(ref)->vmPointer<Loader>() != nullptr)
    loader = heap.decode(ref)->vmPointer<Loader>();
  return loader != nullptr && !loader->group->isPermanent ? loader : nullptr;
}

std::vector<Share> measureShares(JavaThread& thread) {
  std::map<const Loader*, Share> byLoader;
  thread.vm.safepoints().stopTheWorld(&thread, "LoaderShares", [&] {
    const NoSafepointScope noSafepoint;
    const HeapAccess& heap = thread.heap;
    thread.vm.heap().forEachKept(
        [&](Ref ref, const Class& type) { return pluginOf(heap, ref, type) != nullptr; },
        [&](Ref keeper, Ref ref, const Class& type) {
          Share& share =
              byLoader[keeper != Ref::Null ? pluginOf(heap, keeper, heap.classOf(keeper)) : nullptr];
          share.bytes += sizeOf(heap.decode(ref), type);
          ++share.objects;
        });
    for (auto& [loader, share] : byLoader) {
      if (loader == nullptr) continue;
      share.loader = Handle(thread, heap.keepAlive(*loader->object));
      const std::vector<Class*>& classes = loader->group->classes;
      share.name =
          share.loader.type().javaName() + (classes.empty() ? "" : " of " + classes.front()->javaName());
    }
  });
  std::vector<Share> shares;
  shares.reserve(byLoader.size());
  for (auto& [loader, share] : byLoader) shares.push_back(std::move(share));
  std::ranges::sort(shares, std::greater(), &Share::bytes);
  return shares;
}

}  // namespace

std::string describeLoaderShares(JavaThread& thread) {
  std::string text = fmt::format("{:>12} {:>10}  loader\n", "bytes", "objects");
  for (const Share& share : measureShares(thread))
    text += fmt::format("{:12} {:10}  {}\n", share.bytes, share.objects, share.name);
  return text;
}

}  // namespace demi

demi_error* demi_get_loader_bytes(demi_vm* vm, demi_ref loader, uint64_t* bytes) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(bytes, "bytes");
    const Handle wanted = loader.id != 0 ? vm->instanceOf(thread, loader, jdk::kClassLoader) : Handle();
    const std::vector shares = measureShares(thread);
    const auto share = std::ranges::find(shares, wanted, &Share::loader);
    *bytes = share != shares.end() ? share->bytes : 0;
  });
}
