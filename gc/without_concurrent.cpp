// Takes the place of gc/concurrent/ in a build that leaves it out.

#include <stdexcept>

#include "gc/concurrent_collector.h"

namespace demi {

std::unique_ptr<ConcurrentCollector> makeConcurrentCollector(const CollectorContext& /*context*/) {
  throw std::invalid_argument(
      "This build has no concurrent collector: it was made with DEMI_CONCURRENT_GC=OFF");
}

}  // namespace demi
