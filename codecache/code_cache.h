#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "codecache/nmethod.h"
#include "core/base/function_ref.h"
#include "core/base/pinned.h"

// The code cache is one reservation, divided into three heaps so that short-lived profiled code does not
// scatter what lasts. A heap that is full borrows from the others.
//
// An nmethod is retired in two steps. First its users remove every way into it and call retire(); its frames
// may run on. Then a pause that finds it on no stack frees its block. Nothing is ever freed or moved outside
// a pause, so a running thread may hold an NMethod* until its next safepoint, and lookups need no lock.
//
// Time is counted in epochs, which the users advance when the cache is under pressure. An nmethod's last use
// is the evidence that eviction goes by.
namespace demi {

struct CompiledCode;
struct Flags;
struct MachineCode;
class Log;

// Where an nmethod is about to go.
struct CodeMove {
  NMethod* to;         // not readable yet
  ptrdiff_t distance;  // to add to each address in its instructions
};

// What the cache needs from those who run its code. All of it is called in pauses, without the cache's lock.
class CodeUsers {
 public:
  // Each nmethod that has a frame on some stack, once or more.
  virtual void forEachActive(FunctionRef<void(NMethod&)> visit) = 0;
  // Each whose frames lie elsewhere. It must not be freed, but whoever has the frames keeps its oops alive.
  virtual void forEachHeld(FunctionRef<void(NMethod&)> /*visit*/) {}
  // From now on, forEachHeld leaves out those that only dead objects hold.
  virtual void dropDeadHolders(FunctionRef<bool(const Ref&)> /*isLive*/) {}
  // Retires an nmethod that mentions a dead object or class. Its method is still readable.
  virtual void unlinkUnloaded(NMethod& code) = 0;
  // Updates every pointer to or into an nmethod, before any of them moves.
  virtual void redirect(FunctionRef<CodeMove(NMethod&)> moveOf) = 0;

 protected:
  ~CodeUsers() = default;
};

class CodeCache : Pinned {
 public:
  struct Usage {
    size_t capacity = 0;
    size_t used = 0;
    size_t retired = 0;  // the part of `used` that waits to be reclaimed
    size_t largestFreeBlock = 0;
  };

  struct HeapUsage {
    std::string_view name;
    size_t start = 0;  // from the cache's
    size_t size = 0;
    size_t used = 0;
    size_t maxUsed = 0;
  };

  // Its instructions lie at `wanted` if that is free. Throws std::invalid_argument for heap sizes that do not
  // add up, and std::system_error.
  CodeCache(const Flags& flags, Log& log, uintptr_t wanted = 0);
  ~CodeCache();

  // Without users, no code is on a stack.
  void setUsers(CodeUsers& users);

  // `name` outlives the cache. Throws std::bad_alloc if no heap has room.
  const StubBlob& addStub(BlobKind kind, std::string_view name, const MachineCode& code,
                          std::vector<StubSymbol> symbols = {});
  // nullptr if no heap has room. It reads the roots of `code`, so no pause may overlap it.
  NMethod* add(const CompileId& id, const CompiledCode& code);
  // The same for a copy of an nmethod that lies elsewhere, and has this VM's addresses and oops.
  NMethod* addCopy(const CompileId& id, const NMethod& code);
  // How large a block add() needs, under the same condition.
  size_t blockSizeFor(const CompiledCode& code) const;
  // Moves its state forward; false if it was that far already.
  bool retire(NMethod& code, NMethod::State state);

  // `pc` is outside the cache, or in a blob that cannot be freed meanwhile.
  CodeBlob* findBlob(const void* pc) const;
  NMethod* findNMethod(const void* pc) const;
  // These are good until the next pause. The first is in the order of their addresses.
  std::vector<NMethod*> nmethods() const;
  std::vector<NMethod*> dependentsBrokenBy(const Class& loaded) const;

  uint32_t epoch() const { return epoch_.get(); }
  void advanceEpoch() { epoch_.increment(); }
  Usage usage() const;
  std::vector<HeapUsage> heaps() const;
  // The same without allocating, under the cache's lock.
  void forEachHeap(FunctionRef<void(const HeapUsage&)> visit) const;
  size_t residentBytes() const;
  // Of the executable view.
  const uint8_t* start() const;
  // Under the cache's lock, so from any thread at any time.
  void forEachBlob(FunctionRef<void(const CodeBlob&)> visit) const;

  // In a pause: frees the retired nmethods that are on no stack. Being on one counts as a use.
  void reclaim();
  // In a pause: closes the gaps, and brings code back to its own heap, the most recently used at level 4
  // first.
  void compact();
  // In a pause: aborts unless the heaps, their free lists and every blob are consistent.
  void verify() const;

  // For the collector, in a pause. Walking a stack visits no nmethod's oops, so each is visited just once.
  //
  // A young pause: only the nmethods that held a young object last time, or are new. `visit` returns whether
  // its oop is still young.
  void visitYoungOops(FunctionRef<bool(Ref&)> visit);
  // Replaces the list of those nmethods by the ones with an oop that `isWanted`, as all young objects must
  // be.
  void listHoldersOf(FunctionRef<bool(Ref)> isWanted);
  // A full collection first marks from the nmethods that are on a stack. After marking, and before it frees
  // any class, it unloads all others that hold a dead oop. Then it updates the oops of what remains,
  // which needs no memory.
  void visitActiveOops(RootVisitor visit);
  void unloadDead(FunctionRef<bool(Ref)> isLive);
  void visitAllOops(RootVisitor visit);
  // One of them, which is on no stack. It is freed by the next unloadDead().
  void unload(NMethod& code);

  // What -XX:+PrintCodeCache prints, and what -XX:+Verbose adds.
  std::string summary() const;
  std::string details() const;

 private:
  struct State;

  // Fills in the instructions and relocations of a blob whose header is in place, and makes it findable.
  void finish(CodeBlob& blob, const MachineCode& code, Bytes relocations);
  // Sets NMethod::isActive_, which whoever calls this clears again.
  std::vector<NMethod*> markActive(bool includesHeld);
  void freeInactiveRetired();
  void verifyBlob(CodeBlob& blob) const;

  std::unique_ptr<State> state_;
  Racy<uint32_t> epoch_;
};

}  // namespace demi
