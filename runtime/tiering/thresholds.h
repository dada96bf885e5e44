#pragma once

#include "runtime/tiering/tiering_state.h"

namespace demi {

struct Flags;

// How often a method must have been called, or have gone round its loops, to move up a level.
struct Thresholds {
  double invocations;
  double minInvocations;  // these suffice if calls and back edges together come to `events`
  double events;
  double backEdges;  // for one loop to be compiled

  // A *hot* method is ready for level 4.
  static Thresholds hot(const Flags& flags);
  // A *warm* method is ready to leave the interpreter.
  static Thresholds warm(const Flags& flags);

  bool areReached(EventCounts counts, bool isOsr, double scale) const;
};

}  // namespace demi
