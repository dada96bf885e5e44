#pragma once

#include <optional>
#include <unordered_map>

#include "codecache/code_cache.h"

namespace demi {

class JavaThread;
struct Jit;

// The ways into compiled code, which are the methods' entry cells and the table of loops, and all changes to
// them.
class InstalledCode final : public CodeUsers {
 public:
  explicit InstalledCode(Jit& jit) : jit_(jit) {}

  // These need Jit::mutex.
  void publish(NMethod& code);
  void retire(NMethod& code, NMethod::State state, std::string_view reason);
  NMethod* osrCodeAt(const Method& method, uint32_t bci) const;
  // For any loop, and at any level unless one is given.
  bool hasOsrCode(const Method& method, std::optional<CompLevel> level) const;
  // Points its method's entry cell at the interpreter, so that the next call comes to noteCall().
  void watchForUse(NMethod& code) const;

  // Compiled code has called a method whose entry cell leads to the interpreter. Returns whether the method
  // has code after all, which the cell then leads to again.
  bool noteCall(Method& method);
  // See Tiering::extendHierarchy.
  void extendHierarchy(JavaThread& thread, const Class& type, FunctionRef<void()> link);

  void forEachActive(FunctionRef<void(NMethod&)> visit) override;
  void unlinkUnloaded(NMethod& code) override;
  void redirect(FunctionRef<CodeMove(NMethod&)> moveOf) override;

 private:
  void unlink(NMethod& code);
  void invalidateDependents(JavaThread& thread, const Class& type, FunctionRef<void()> link);
  void deoptimizeInvalidatedFrames();

  Jit& jit_;
  std::unordered_multimap<const Method*, NMethod*> osrCode_;
  // Invalidated code may still be running until a pause has redirected its frames.
  bool hasUnsweptInvalidations_ = false;
};

}  // namespace demi
