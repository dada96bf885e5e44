#pragma once

#include <memory>

#include "codecache/debug_info.h"
#include "core/base/pinned.h"

namespace demi {

// Collects one compilation's debug info and encodes it. It leaves out whatever repeats, so the compiler
// simply describes every site in full.
class DebugInfoRecorder : Pinned {
 public:
  explicit DebugInfoRecorder(Method& root, ZeroRuns runs = ZeroRuns::On);
  ~DebugInfoRecorder();

  // One more scope of the next site to be added. Callers come first, and the outermost is the root method's.
  ScopeId addScope(const Scope& scope, std::span<const Location> locals, std::span<const Location> stack);
  // One more eliminated object of the next site to be added. The result may stand in that site's scopes, and
  // in the parts of its later objects.
  Location addObject(Class& type, int32_t length, std::span<const ObjectPart> parts);
  // In ascending order of pc. `references` are on the stack or in registers, and may repeat.
  void addSite(const Site& site, std::span<const Location> references);
  void addDependency(const Dependency& dependency);

  // The code holds the address or id of this, or of something else in its group, and must go when
  // that is unloaded. Scopes and dependencies count by themselves.
  void mention(Class& type);
  void mention(Method& method);

  EncodedDebugInfo finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace demi
