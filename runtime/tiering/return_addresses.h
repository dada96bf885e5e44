#pragma once

#include <optional>
#include <unordered_map>

#include "codecache/code_cache.h"
#include "compiler/codegen/stubs.h"
#include "core/base/mutex.h"

namespace demi {

// Says where the return addresses on the stacks lead.
//
// To deoptimize a frame that is in the middle of a call, the address to which that call will return is
// *redirected* to a stub. The true address is then kept here, under the address of the stack slot that held
// it.
class ReturnAddresses {
 public:
  struct Redirection {
    const void* pc;
    std::optional<const Class*> callerClass;  // the answer that findCallerClass has left with the frame
  };

  ReturnAddresses(const CodeCache& cache, const Stubs& stubs) : cache_(cache), stubs_(stubs) {}

  // The code that a true return address lies in, or nullptr if it is the stub by which C++ called Java.
  NMethod* codeAt(const void* pc) const {
    // A call may be the last instruction, so it is the byte before that is sure to lie in the same blob.
    NMethod* code = cache_.findNMethod(static_cast<const std::byte*>(pc) - 1);
    DEMI_ASSERT(code != nullptr || stubs_.isInCallStub(pc));
    return code;
  }

  bool isRedirected(const void* const* slot) const { return *slot == stubs_.deoptimizeOnReturn; }
  // For a slot that is redirected already, this only replaces what is kept.
  void redirect(const void** slot, Redirection redirection);
  Redirection find(const void** slot) const;
  void forget(const void** slot);

 private:
  const CodeCache& cache_;
  const Stubs& stubs_;
  mutable Mutex mutex_;  // guards redirections_
  std::unordered_map<const void**, Redirection> redirections_;
};

}  // namespace demi
