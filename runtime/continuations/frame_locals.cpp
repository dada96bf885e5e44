#include "runtime/continuations/frame_locals.h"

#include <algorithm>

#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/mount.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/frozen_code.h"

namespace demi {
namespace {

// `read` is given a place on the stack or in a register.
bool walkScopesWithLocals(NMethod& code, const Site& site, FunctionRef<BareRef(Location)> read,
                          LocalsVisitor visit) {
  const DebugInfo info = code.debugInfo();
  size_t inlining = 0;  // how many scopes lie within this one
  const auto local = [&](uint32_t index) -> LocalReference {
    const std::vector scopes = info.values(site);
    const std::vector<Location>& locals = scopes[scopes.size() - 1 - inlining].locals;
    const Location place = index < locals.size() ? locals[index] : Location{};
    switch (place.kind) {
      case Location::Kind::Object:
        return {.eliminated = info.objects(site)[static_cast<size_t>(place.value)].type};
      case Location::Kind::Oop: return {.object = code.oops()[static_cast<size_t>(place.value)]};
      case Location::Kind::Stack:
      case Location::Kind::Register: return {.object = read(place)};
      default: return {};
    }
  };
  for (ScopeId id = site.scope; id != ScopeId::None; ++inlining) {
    const Scope scope = info.scope(id);
    if (!visit({{.method = scope.method, .bci = scope.bci}, !scope.method->hasBytecode(), nullptr, local}))
      return false;
    id = scope.caller;
  }
  return true;
}

bool visitFrozenCompiled(const FrozenRecord& record, LocalsVisitor visit) {
  const FrozenSite& site = record.tag->site();
  const auto read = [&](Location place) -> BareRef {
    const auto found = std::ranges::find(site.references, site.wordOf(place));
    return found != site.references.end() ? record.references[found - site.references.begin()] : Ref::Null;
  };
  NMethod& code = site.owner.code();
  return walkScopesWithLocals(code, code.siteAt(code.entry() + site.pc), read, visit);
}

bool visitFrozenInterpreted(const FrozenRecord& record, LocalsVisitor visit) {
  InterpretedRecord& frame = record.interpreted();
  const auto local = [&](uint32_t index) {
    LocalReference found;
    const Ref* next = record.references.data();
    frame.forEachReference([&](const Slot& slot) {
      if (&slot == frame.slots() + index) found.object = *next;
      ++next;
    });
    return found;
  };
  const bool isNative = frame.resume == InterpretedRecord::ResumePoint::Native;
  return visit({{.method = &frame.tag.method(), .bci = frame.bci}, isNative, nullptr, local});
}

}  // namespace

void walkWithLocals(JavaThread& current, const StackTop& newest, const Mount* mount, LocalsVisitor visit) {
  const auto interpreted = [&](InterpreterFrame& frame) {
    const auto local = [&](uint32_t index) {
      return LocalReference{.object = frame.locals[index].as<BareRef>()};
    };
    return visit({{.method = frame.method, .bci = frame.bci()}, frame.pc == nullptr, &frame, local});
  };
  const auto compiled = [&](const CompiledExit& exit) {
    for (CompiledFrame frame(current, exit); frame; frame.moveToCaller()) {
      const auto read = [&](Location place) { return frame.wordAt(place).as<BareRef>(); };
      const auto none = [](uint32_t /*index*/) { return LocalReference{}; };
      const bool goesOn = frame.code().level() == CompLevel::None
                              ? visit({{.method = &frame.code().method(), .bci = 0}, true, nullptr, none})
                              : walkScopesWithLocals(frame.code(), frame.site(), read, visit);
      if (!goesOn) return false;
    }
    return true;
  };
  walkSegments(newest, mount, {.interpreted = interpreted, .compiled = compiled}, [&](const Mount& reached) {
    return walkWithLocals(FrozenStack(current, reached.continuation), visit);
  });
}

bool walkWithLocals(const FrozenStack& frozen, LocalsVisitor visit) {
  return frozen.walkRecords([&](const FrozenRecord& record) {
    switch (record.tag->kind()) {
      case RecordTag::Kind::Compiled: return visitFrozenCompiled(record, visit);
      case RecordTag::Kind::Interpreted: return visitFrozenInterpreted(record, visit);
      default: return true;
    }
  });
}

}  // namespace demi
