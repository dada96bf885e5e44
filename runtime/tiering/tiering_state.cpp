#include "runtime/tiering/tiering_state.h"

#include "core/model/class.h"
#include "core/model/class_group.h"

namespace demi {
namespace {

template <class T>
T& makeInArenaOf(const Method& method) {
  ClassGroup& group = *method.holder->group;
  const NoSafepointLock lock(group.mutex);
  return *group.arena.make<T>();
}

}  // namespace

TieringState& TieringState::of(const JitLock& /*lock*/, Method& method) {
  MethodBody& body = method.body();
  TieringState* state = body.tiering.get();
  return state != nullptr ? *state : *body.tiering.setOnce(&makeInArenaOf<TieringState>(method));
}

SiteCell& siteCellAt(const JitLock& lock, Method& method, uint32_t bci) {
  // In descending order, since the compiler mostly asks in ascending order.
  SiteCell** link = &TieringState::of(lock, method).cells;
  while (*link != nullptr && (*link)->bci > bci) link = &(*link)->next;
  if (*link == nullptr || (*link)->bci != bci) {
    auto& cell = makeInArenaOf<SiteCell>(method);
    cell.method = &method;
    cell.bci = bci;
    cell.next = std::exchange(*link, &cell);
  }
  return **link;
}

}  // namespace demi
