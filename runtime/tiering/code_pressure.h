#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/function_ref.h"
#include "core/model/published.h"
#include "runtime/tiering/installed_code.h"

namespace demi {

class CompileLog;
class Safepoints;
struct CompileId;
struct Flags;

// Keeps room in the code cache. It runs on compiler threads, which hold no lock.
//
// Time is counted in *epochs*, and each nmethod notes the last in which it ran. While the cache is nearly
// full, a new one begins every tenth of a second or so, by pointing all methods' entry cells at the
// interpreter. The first call of a method then notes its use and restores its cell, so the evidence is real
// and costs one slow call.
//
// Code that has not run for a whole epoch is *cold*, and is evicted first. If none is, code that profiles
// makes way for code that does not, and otherwise the new code is dropped. A method whose code is evicted or
// dropped must get twice as hot before it is compiled again, so a working set that does not fit settles down.
// One that has come back all the same is very hot, and may displace those that have come back far less often.
class CodePressure {
 public:
  CodePressure(const Flags& flags, JitMutex& mutex, CodeCache& cache, InstalledCode& installed,
               Safepoints& safepoints, CompileLog& events)
      : flags_(flags),
        mutex_(mutex),
        cache_(cache),
        installed_(installed),
        safepoints_(safepoints),
        events_(events) {}

  // Returns whether there is now a free block of `size` bytes for `newcomer`.
  bool makeRoom(size_t size, const CompileId& newcomer);
  // Reclaims retired code if enough has piled up, and gathers evidence if the cache is filling.
  void afterCompilation();
  // No pause may begin meanwhile.
  void startEpoch();

 private:
  void inPause(FunctionRef<void()> action) const;
  void evict(size_t size, const CompileId& newcomer) const;
  void compact() const;
  void stress();

  const Flags& flags_;
  JitMutex& mutex_;
  CodeCache& cache_;
  InstalledCode& installed_;
  Safepoints& safepoints_;
  CompileLog& events_;
  Racy<int64_t> epochStart_;
};

}  // namespace demi
