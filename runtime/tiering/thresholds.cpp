#include "runtime/tiering/thresholds.h"

#include <cmath>

#include "core/base/flags.h"

namespace demi {
namespace {

double scaledThreshold(const Flags& flags, int64_t threshold) {
  return std::floor(static_cast<double>(threshold) * flags.CompileThresholdScaling);
}

}  // namespace

Thresholds Thresholds::hot(const Flags& flags) {
  return {.invocations = scaledThreshold(flags, flags.Tier4InvocationThreshold),
          .minInvocations = scaledThreshold(flags, flags.Tier4MinInvocationThreshold),
          .events = scaledThreshold(flags, flags.Tier4CompileThreshold),
          .backEdges = scaledThreshold(flags, flags.Tier4BackEdgeThreshold)};
}

Thresholds Thresholds::warm(const Flags& flags) {
  if (!flags.TieredCompilation) return hot(flags);
  return {.invocations = scaledThreshold(flags, flags.Tier3InvocationThreshold),
          .minInvocations = scaledThreshold(flags, flags.Tier3MinInvocationThreshold),
          .events = scaledThreshold(flags, flags.Tier3CompileThreshold),
          .backEdges = scaledThreshold(flags, flags.Tier3BackEdgeThreshold)};
}

bool Thresholds::areReached(EventCounts counts, bool isOsr, double scale) const {
  if (isOsr) return counts.backEdges >= backEdges * scale;
  return counts.invocations >= invocations * scale || (counts.invocations >= minInvocations * scale &&
                                                       static_cast<double>(counts.total()) >= events * scale);
}

}  // namespace demi
