#pragma once

#include <string_view>

#include "codecache/nmethod.h"
#include "core/base/function_ref.h"
#include "core/base/pinned.h"

namespace demi {

struct CompiledCode;
struct Flags;
struct HeapAccess;
struct MachineCode;
class Log;

// What the cache needs to know from those who run its code. Both are called in pauses only.
class CodeUsers {
 public:
  // Each nmethod that has a frame on some stack, once or more.
  virtual void forEachActive(FunctionRef<void(NMethod&)> visit) = 0;
  // Removes every way into an nmethod that mentions a dead object or class. Its method is still readable.
  virtual void unlinkUnloaded(NMethod& code) = 0;

 protected:
  ~CodeUsers() = default;
};

class CodeCache : Pinned {
 public:
  // Throws std::invalid_argument for heap sizes that do not add up, and std::system_error.
  CodeCache(const Flags& flags, Log& log);
  ~CodeCache();

  // Without users, no code is on a stack.
  void setUsers(CodeUsers& users);

  // `name` outlives the cache. Throws std::bad_alloc if no heap has room.
  const StubBlob& addStub(BlobKind kind, std::string_view name, const MachineCode& code);
  // nullptr if no heap has room. It reads the roots of `code`, so no pause may overlap it.
  NMethod* add(const CompileId& id, const CompiledCode& code, const HeapAccess& heap);

  // `pc` is outside the cache, or in a blob that cannot be freed meanwhile. Takes no lock.
  CodeBlob* findBlob(const void* pc) const;
  NMethod* findNMethod(const void* pc) const;

  // For the collector, in a pause. Walking a stack visits no nmethod's oops, so each is visited just once.
  //
  // A young pause: only the nmethods that held a young object last time, or are new. `visit` returns whether
  // its oop is still young.
  void visitYoungOops(FunctionRef<bool(Ref&)> visit);
  // A full collection first marks from the nmethods that are on a stack. After marking, and before it frees
  // any class, it unloads all others that hold a dead oop. Then it updates the oops of what remains.
  void visitActiveOops(RootVisitor visit);
  void unloadDead(FunctionRef<bool(Ref)> isLive);
  void visitAllOops(RootVisitor visit);
};

}  // namespace demi
