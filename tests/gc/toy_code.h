#pragma once

#include "codecache/code_cache.h"
#include "codecache/compiled_code.h"
#include "codecache/debug_info_recorder.h"
#include "tests/codecache/fake_classes.h"
#include "tests/gc/toy_world.h"

namespace demi {

// Gives a world a code cache, with nmethods that never run and hold one object each.
class ToyCode : Pinned {
 public:
  explicit ToyCode(ToyWorld& world) : world_(world), cache_(world.flags, world.log) { world.code = &cache_; }
  ~ToyCode() { world_.code = nullptr; }

  // Returns the place of the object in the nmethod.
  const Ref* add(const Handle& constant) {
    const Ref root = constant.ref();
    const CompiledCode code{.machineCode = {.bytes = std::vector<uint8_t>(16)},
                            .oops = {&root},
                            .debugInfo = DebugInfoRecorder(holder_.methods[0]).finish()};
    const CompileId id{.method = holder_.methods.data(), .number = ++count_, .level = CompLevel::Simple};
    return cache_.add(id, code)->oops().data();
  }
  size_t size() const { return cache_.nmethods().size(); }

 private:
  ToyWorld& world_;
  FakeClass holder_;
  CodeCache cache_;
  uint32_t count_ = 0;
};

}  // namespace demi
