#include "runtime/threads/mapping_faults.h"

#include <sys/mman.h>

#include <cerrno>
#include <iterator>
#include <map>
#include <utility>

#include "core/base/os_memory.h"
#include "core/base/process_locks.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

class FileMapping {
 public:
  FileMapping(uint64_t serial, const MappedRange& range)
      : vmSerial(serial),
        end_(static_cast<std::byte*>(range.start) + alignUp(range.size, pageSize())),
        protection_(range.protection),
        isPrivate_(range.isPrivate) {}

  bool endsAfter(const void* address) const { return address < end_; }

  // A file that has shrunk lacks all later pages too, so a long copy faults only once.
  bool coverFrom(std::byte* page) {
    if (covered_ != nullptr && covered_ <= page) return true;
    uncover();
    const auto size = static_cast<size_t>(end_ - page);
    // Neither way leaves a hole, in which another thread's mmap could land. An old size of 0 makes a second
    // view of shared pages.
    aside_ = isPrivate_ ? mremap(page, size, size, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, nullptr)
                        : mremap(page, 0, size, MREMAP_MAYMOVE);
    if (aside_ == MAP_FAILED) return false;
    covered_ = page;
    constexpr int kZeros = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (mmap(page, size, protection_, kZeros, -1, 0) != MAP_FAILED) return true;
    uncover();
    return false;
  }

  void uncover() {
    if (covered_ == nullptr) return;
    const auto size = static_cast<size_t>(end_ - covered_);
    mremap(aside_, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, std::exchange(covered_, nullptr));
  }

  const uint64_t vmSerial;

 private:
  std::byte* end_;
  int protection_;
  bool isPrivate_;
  std::byte* covered_ = nullptr;  // where the zeros start
  void* aside_ = nullptr;         // where the file's pages are meanwhile
};

// A signal handler may take its lock, since nobody who holds it touches a mapped file. The table is never
// destroyed, as threads may outlive the process's static objects.
struct FileMappings {
  FileMapping* find(void* address) const {
    if (byStart == nullptr) return nullptr;
    const auto after = byStart->upper_bound(address);
    if (after == byStart->begin()) return nullptr;
    FileMapping& nearest = std::prev(after)->second;
    return nearest.endsAfter(address) ? &nearest : nullptr;
  }

  std::map<void*, FileMapping>* byStart = nullptr;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a fault names no VM, only an address
constinit FileMappings fileMappings;

JavaThread* callerInOwnerOf(void* address) {
  const Lock lock(mutexOf(SharedTable::FileMappings));
  const FileMapping* mapping = fileMappings.find(address);
  if (mapping == nullptr || isInheritedVm(mapping->vmSerial)) return nullptr;
  JavaThread* thread = attachedThread(mapping->vmSerial);
  return thread != nullptr && thread->isInUse() ? thread : nullptr;
}

bool coverPageAt(void* address) {
  const Lock lock(mutexOf(SharedTable::FileMappings));
  FileMapping* mapping = fileMappings.find(address);
  const uintptr_t page = alignDown(reinterpret_cast<uintptr_t>(address), pageSize());
  return mapping != nullptr && mapping->coverFrom(reinterpret_cast<std::byte*>(page));
}

}  // namespace

void noteMappedFile(uint64_t vmSerial, const MappedRange& range) {
  const Lock lock(mutexOf(SharedTable::FileMappings));
  if (fileMappings.byStart == nullptr) fileMappings.byStart = new std::map<void*, FileMapping>;
  fileMappings.byStart->try_emplace(range.start, vmSerial, range);
}

void unmapFile(void* start, size_t size) {
  {
    const Lock lock(mutexOf(SharedTable::FileMappings));
    if (FileMapping* mapping = fileMappings.find(start)) {
      mapping->uncover();
      fileMappings.byStart->erase(start);
    }
  }
  munmap(start, size);
}

bool survivesMappingFault(void* address) noexcept {
  const int error = errno;
  JavaThread* thread = callerInOwnerOf(address);
  if (thread != nullptr) thread->vm.safepoints().beginMappingFault(*thread);
  const bool survives = thread != nullptr && coverPageAt(address);
  errno = error;
  return survives;
}

void restoreMappedFiles(uint64_t vmSerial) {
  const Lock lock(mutexOf(SharedTable::FileMappings));
  for (auto& [start, mapping] : *fileMappings.byStart) {
    if (mapping.vmSerial == vmSerial) mapping.uncover();
  }
}

}  // namespace demi
