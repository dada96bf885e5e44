#include "runtime/tiering/frozen_code.h"

#include "compiler/codegen/stubs.h"
#include "core/model/method.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {
namespace {

uint32_t offsetOfPc(const CompiledFrame& frame) {
  return static_cast<uint32_t>(static_cast<const uint8_t*>(frame.pc()) - frame.code().entry());
}

uint32_t stackArgumentsOf(const NMethod& code) {
  if (code.id().isOsr()) return 0;
  ArgumentWords places;
  for (const JavaType type : code.method().body().argumentTypes) places.next(type);
  return places.onStack();
}

}  // namespace

const FrozenSite* FrozenCode::findSite(const CompiledFrame& frame) const {
  const uint32_t pc = offsetOfPc(frame);
  const FrozenSite* site = newestSite_.get();
  while (site != nullptr && site->pc != pc) site = site->next;
  return site;
}

FrozenCode& FrozenCodes::prepare(JavaThread& thread, NMethod& code, BareRef spareToken) {
  RootTable& roots = thread.vm.weakRoots();
  const Lock lock(mutex_);
  for (; !forgotten_.empty(); forgotten_.pop_front()) roots.remove(forgotten_.front().token_);
  if (FrozenCode* frozen = code.frozen.get(); frozen != nullptr && frozen->token(thread.heap) != Ref::Null)
    return *frozen;
  // Other threads may be reading a record whose token has died, so it stays until the next pause.
  std::list<FrozenCode> made;
  FrozenCode& frozen = made.emplace_back(code);
  frozen.token_ = roots.add(spareToken);
  active_.splice(active_.end(), made);
  code.frozen.set(&frozen);
  return frozen;
}

const FrozenSite& FrozenCodes::addSite(const CompiledFrame& frame) {
  const NMethod& code = frame.code();
  FrozenCode& owner = *code.frozen.get();
  const Lock lock(mutex_);
  if (const FrozenSite* added = owner.findSite(frame)) return *added;
  const Site site = frame.site();
  const uint32_t arguments = stackArgumentsOf(code);
  const uint32_t ownWords = code.frameSize() / kWordSize;
  FrozenSite made{.owner = owner,
                  .next = owner.newestSite_.get(),
                  .pc = offsetOfPc(frame),
                  .scope = site.scope,
                  .registerWords = frame.exit().registers != nullptr ? SavedRegisters::kCount : 0,
                  .frameWords = arguments != 0 ? ownWords + arguments : ownWords - 1,
                  .frameSize = code.frameSize(),
                  .stackArguments = arguments};
  code.debugInfo().forEachReference(site,
                                    [&](Location place) { made.references.push_back(made.wordOf(place)); });
  const FrozenSite& added = owner.sites_.emplace_front(std::move(made));
  owner.newestSite_.set(&added);
  return added;
}

void FrozenCodes::forEachActive(FunctionRef<void(NMethod&)> visit) {
  for (auto next = active_.begin(); next != active_.end();) {
    const auto frozen = next++;
    if (frozen->frames_.load(std::memory_order_relaxed) != 0 && *frozen->token_ != Ref::Null) {
      visit(frozen->code());
    } else {
      if (frozen->code().frozen.get() == &*frozen) frozen->code().frozen.set(nullptr);
      forgotten_.splice(forgotten_.end(), active_, frozen);
    }
  }
}

void FrozenCodes::followMoves(FunctionRef<NMethod*(NMethod&)> destinationOf) {
  for (FrozenCode& frozen : active_) frozen.code_ = destinationOf(frozen.code());
}

}  // namespace demi
