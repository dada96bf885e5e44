#pragma once

#include <expected>
#include <optional>
#include <string>

#include "codecache/compiled_code.h"
#include "compiler/runtime_entries.h"
#include "core/base/pinned.h"
#include "core/model/comp_level.h"

namespace demi {

struct Flags;
struct HeapAccess;
class KnownJdk;
struct Loader;
class Log;
struct Stubs;

// What one compilation may ask of its VM. The compiler's thread is no mutator, so it knows an object only by
// a root that stays put until the compilation has ended. One object always has the same root, and null has
// nullptr.
class CompilerHost : Pinned {
 public:
  virtual ~CompilerHost() = default;

  virtual const Flags& flags() = 0;
  virtual Log& log() = 0;
  virtual const Stubs& stubs() = 0;
  virtual const HeapAccess& heap() = 0;
  virtual const KnownJdk& jdk() = 0;

  // The object at a place that the collector updates, such as a resolved constant or Class::mirror.
  virtual const Ref* objectAt(const Ref* place) = 0;
  virtual const Ref* readReference(const Ref* object, size_t offset) = 0;
  // The 1 << sizeShift bytes at `offset`, zero-extended.
  virtual uint64_t readBits(const Ref* object, size_t offset, uint32_t sizeShift) = 0;

  // What `name`, which may be an array's, already means to `loader`; nullptr if nothing yet. Never loads.
  virtual Class* findLoadedClass(Loader& loader, std::string_view name) = 0;
  // nullptr if no class has that id now.
  virtual Class* classWithId(ClassId id) = 0;
  // The same one each time. It lives as long as the method.
  virtual ResolutionCell& cellAt(Method& method, uint32_t bci) = 0;

  // Called every so often. It may throw, to end a compilation that is no longer wanted.
  virtual void checkStillWanted() {}

  virtual bool mayInline(Method& /*callee*/) { return true; }
  // Each decision about a call with a known callee, in pre-order. `depth` is 1 for a call in the root method,
  // and `reason` is a literal.
  virtual void noteInlining(uint32_t /*depth*/, uint32_t /*bci*/, Method& /*callee*/, bool /*isInlined*/,
                            const char* /*reason*/) {}
};

struct CompileRequest {
  Method* method = nullptr;             // its class is linked
  CompLevel level = CompLevel::Simple;  // None asks for a native method's wrapper
  std::optional<uint32_t> osrBci;       // the target of a backward branch
  // Without it, no trap invalidates the code except at a call site that has yet to be linked.
  bool maySpeculate = true;
};

// Why a method stays in the interpreter.
struct Bailout {
  std::string reason;
};

std::expected<CompiledCode, Bailout> compile(const CompileRequest& request, CompilerHost& host);

// Whether profiling could not improve on level 1: a few instructions, with no call and no branch.
bool isTrivial(Method& method);

}  // namespace demi
