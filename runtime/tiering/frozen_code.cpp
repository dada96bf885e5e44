#include "runtime/tiering/frozen_code.h"

#include <algorithm>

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

FrozenSite describeSite(FrozenCode& owner, const Ref* token, const CompiledFrame& frame) {
  const NMethod& code = frame.code();
  FrozenSite made{.owner = owner,
                  .returnAddress = frame.pc(),
                  .token = token,
                  .pc = offsetOfPc(frame),
                  .isNative = code.level() == CompLevel::None,
                  .isOsr = code.id().isOsr(),
                  .frameSize = code.frameSize()};
  if (made.isNative) return made;
  const Site site = frame.site();
  const uint32_t ownWords = code.frameSize() / kWordSize;
  made.scope = site.scope;
  made.registerWords = frame.exit().registers != nullptr ? SavedRegisters::kCount : 0;
  made.stackArguments = stackArgumentsOf(code);
  made.frameWords = made.stackArguments != 0 ? ownWords + made.stackArguments : ownWords - 1;
  code.debugInfo().forEachReference(site,
                                    [&](Location place) { made.references.push_back(made.wordOf(place)); });
  return made;
}

}  // namespace

const FrozenSite* FrozenCodes::siteOf(JavaThread& thread, const CompiledFrame& frame, Handle& spareToken) {
  NMethod& code = frame.code();
  const Lock lock(mutex_);
  FrozenCode* owner = code.frozen;
  // Other threads may be reading a record whose token has died, so that stays until the next pause.
  if (owner == nullptr || *owner->token_ == Ref::Null) {
    if (!spareToken || std::cmp_less(spareToken.length(), code.oops().size())) return nullptr;
    owner = &add(thread, code, std::exchange(spareToken, {}));
  }
  const auto known = std::ranges::find(owner->sites_, offsetOfPc(frame), &FrozenSite::pc);
  const FrozenSite& site = known != owner->sites_.end()
                               ? *known
                               : owner->sites_.emplace_front(describeSite(*owner, owner->token_, frame));
  // Two sites that want the same place can both be recalled.
  const size_t place = placeOf(frame.pc());
  if (const FrozenSite* other = recent_[place].get()) recent_[place ^ 1].set(other);
  recent_[place].set(&site);
  return &site;
}

FrozenCode& FrozenCodes::add(JavaThread& thread, NMethod& code, const Handle& token) {
  RootTable& roots = thread.vm.weakRoots();
  for (; !forgotten_.empty(); forgotten_.pop_front()) roots.remove(forgotten_.front().token_);
  for (size_t i = 0; i < code.oops().size(); ++i)
    token.setElement(i, Handle(thread, thread.heap.keepAlive(code.oops()[i])));
  std::list<FrozenCode> made;
  FrozenCode& frozen = made.emplace_back(code);
  frozen.token_ = roots.add(token.ref());
  held_.splice(held_.end(), made);
  code.frozen = &frozen;
  return frozen;
}

void FrozenCodes::forgetDead(FunctionRef<bool(const Ref&)> isLive) {
  const NoSafepointScope noSafepoint;
  for (auto next = held_.begin(); next != held_.end();) {
    const auto frozen = next++;
    if (*frozen->token_ != Ref::Null && isLive(*frozen->token_)) continue;
    if (frozen->code().frozen == &*frozen) frozen->code().frozen = nullptr;
    forgotten_.splice(forgotten_.end(), held_, frozen);
  }
  for (Published<const FrozenSite*>& site : recent_) site.set(nullptr);
}

void FrozenCodes::forEachHeld(FunctionRef<void(NMethod&)> visit) {
  forgetDead([](BareRef /*token*/) { return true; });
  for (const FrozenCode& frozen : held_) visit(frozen.code());
}

void FrozenCodes::followMoves(FunctionRef<CodeMove(NMethod&)> moveOf) {
  for (FrozenCode& frozen : held_) {
    const CodeMove move = moveOf(frozen.code());
    for (FrozenSite& site : frozen.sites_)
      site.returnAddress = frozen.code().entry() + site.pc + move.distance;
    frozen.code_ = move.to;
  }
}

}  // namespace demi
