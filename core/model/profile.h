#pragma once

#include <array>
#include <span>

#include "core/model/deopt.h"
#include "core/model/object.h"
#include "core/model/published.h"

namespace demi {

struct Method;
class SnapshotWriter;

// The classes of the objects that one instruction has seen. Threads race to update it, and a class may die
// and leave its id to another, so it is only ever a guess.
struct TypeProfile {
  struct Row {
    ClassId type;
    uint32_t count;
  };

  std::array<Row, 2> rows;
  uint32_t others;
  uint32_t nulls;

  // What level 3 does with each object that is not null.
  void record(ClassId type) {
    for (Row& row : rows) {
      if (row.type == ClassId::None) row.type = type;
      if (row.type == type) {
        ++row.count;
        return;
      }
    }
    ++others;
  }
};

// What level 3 has observed in one method, and where compiled code has trapped in it. It lies in the
// group's arena, and is shared by all the method's compilations.
class MethodProfile {
 public:
  // Made at first use.
  static MethodProfile& of(Method& method);

  // Whether the three below may be called. The first compilation at level 3 adds the counters.
  bool hasCounters() const { return sites_.get() != nullptr; }
  void addCounters();

  // A branch counts {taken, not taken}. A switch counts each of its targets, the default first.
  std::span<uint32_t> countsAt(uint32_t bci);
  // Of a virtual or interface call's receiver, the operand of checkcast or instanceof, or aastore's array.
  TypeProfile& typesAt(uint32_t bci);
  // How often the handler that starts at `bci` was entered.
  uint32_t& handlerCount(uint32_t bci);

  void recordTrap(uint32_t bci, DeoptReason reason);
  bool hasTrapped(uint32_t bci, DeoptReason reason) const;

  // Forgets all that has been counted.
  void clear();
  void relocateIn(SnapshotWriter& out) const;

  // The size in IR nodes of its latest code at level 4, or 0. Callers go by it when they inline.
  Racy<uint32_t> optimizedSize;

  explicit MethodProfile(Method& method) : method_(&method) {}

 private:
  struct Sites;
  struct TrapRecord;

  std::span<uint32_t> wordsAt(uint32_t key);

  Method* method_;
  Published<Sites*> sites_;
  Published<TrapRecord*> traps_;
};

}  // namespace demi
