#include "runtime/natives/resources/native_blocks.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/quota.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {

NativeBlocks::~NativeBlocks() {
  while (ring_.next != &ring_) std::free(detach(ring_.next + 1));
}

void* NativeBlocks::reallocate(JavaThread& thread, void* address, size_t size) {
  Quota& quota = thread.vm.nativeMemory();
  const size_t oldTotal = address != nullptr ? headerOf(address)->total : 0;
  const size_t total = sizeof(Header) + size;
  Charge growth(thread, quota, total - std::min(total, oldTotal));
  if (!growth.isGranted()) return nullptr;
  Header* old = detach(address);
  // Java clears what it allocates, but on 21 a guest can set a property that stops that.
  const bool mustClear = old == nullptr && !thread.vm.config().grants.rawMemory;
  auto* header = static_cast<Header*>(mustClear ? std::calloc(1, total) : std::realloc(old, total));
  if (header == nullptr) {
    if (old != nullptr) attach(old, oldTotal);
    return nullptr;
  }
  attach(header, total);
  growth.keep();
  quota.refund(oldTotal - std::min(total, oldTotal));
  return header + 1;
}

void NativeBlocks::free(JavaThread& thread, void* address) {
  if (address == nullptr) return;
  const size_t total = headerOf(address)->total;
  std::free(detach(address));
  thread.vm.nativeMemory().refund(total);
}

void NativeBlocks::attach(Header* header, size_t total) {
  const Lock lock(mutex_);
  *header = {.previous = &ring_, .next = ring_.next, .total = total};
  ring_.next->previous = header;
  ring_.next = header;
}

NativeBlocks::Header* NativeBlocks::detach(void* address) {
  if (address == nullptr) return nullptr;
  Header* header = headerOf(address);
  const Lock lock(mutex_);
  header->previous->next = header->next;
  header->next->previous = header->previous;
  return header;
}

void NativeBlocks::forEach(FunctionRef<void(Bytes)> visit) const {
  for (const Header* header = ring_.next; header != &ring_; header = header->next)
    visit({reinterpret_cast<const uint8_t*>(header + 1), header->total - sizeof(Header)});
}

}  // namespace demi
