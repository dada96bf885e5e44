#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "codecache/nmethod.h"
#include "core/base/address_shift.h"
#include "runtime/tiering/jit_mutex.h"

namespace demi {

class CodeCache;
class CompileLog;
class InstalledCode;
class RecompilationPolicy;
class RootScanner;
class SnapshotReader;
class SnapshotWriter;
struct Stubs;
class Vm;

// The nmethods of the snapshot that a VM has started from. Each stays there until its method is called, and
// is then copied into the code cache like one that has just been compiled, with the same checks. So starting
// costs nothing for code that does not run, and the cache may be of any size.
class SavedCode : Pinned {
 public:
  // Where the saved nmethods of each method begin.
  using Places = std::unordered_map<const Method*, uint32_t>;

  SavedCode(Vm& vm, CodeCache& cache, const Stubs& stubs, InstalledCode& installed,
            const RecompilationPolicy& recompilation, CompileLog& events)
      : vm_(vm),
        cache_(cache),
        stubs_(stubs),
        installed_(installed),
        recompilation_(recompilation),
        events_(events) {}

  // In a pause: saves the code that is in use, and that which `methods` have yet to install.
  Places save(SnapshotWriter& out, std::span<Method* const> methods) const;
  // Returns why the code does not suit this VM and is dropped, or "".
  std::string_view restore(SnapshotReader& in, const AddressShift& shift);
  // Before any has been installed.
  void drop() { records_ = {}; }

  // On a running thread. It reaches no safepoint and throws nothing.
  void install(const JitLock& lock, Method& method);
  // Their oops are weak, as those of any nmethod that is on no stack.
  void scanRoots(const RootScanner& scan);

 private:
  // An nmethod outside the cache.
  class Copy {
   public:
    explicit Copy(const NMethod& original);
    NMethod& code() { return *reinterpret_cast<NMethod*>(words_.data()); }

   private:
    std::vector<uint64_t> words_;
  };

  // All that an nmethod assumes of its VM, other than the CPU.
  std::string settings() const;
  // Each that can still be used, with this VM's addresses and oops.
  void forEachCopy(const Method& method, FunctionRef<void(NMethod&)> visit) const;
  bool isAllowed(CompLevel level) const;

  Vm& vm_;
  CodeCache& cache_;
  const Stubs& stubs_;
  InstalledCode& installed_;
  const RecompilationPolicy& recompilation_;
  CompileLog& events_;
  AddressShift shift_;
  std::span<const uint64_t> records_;
  std::span<SavedRef> oops_;
};

}  // namespace demi
