#include "compiler/codegen/frame_layout.h"

#include "compiler/codegen/calling_convention.h"
#include "compiler/codegen/lowered_method.h"
#include "compiler/codegen/target.h"

namespace demi::codegen {
namespace {

constexpr uint32_t kWordsOfVector = ir::kLargestVector / kWordSize;

}  // namespace

FrameLayout::FrameLayout(const LoweredMethod& method)
    : firstArea_(method.outgoingWords),
      firstSpill_(firstArea_ + method.areaWords),
      firstWideSpill_(firstSpill_ + method.program.spillWords) {
  const uint32_t words = firstWideSpill_ + (method.program.wideSpills * kWordsOfVector);
  exists_ = words > 0 || method.makesCalls;
  size_ = exists_ ? alignUp((words + 1) * kWordSize, kStackAlignment) : hostTarget().pushedByCall;
}

uint32_t FrameLayout::wordOf(Place place) const {
  DEMI_ASSERT(place.isOnStack());
  if (place.is(Place::Kind::Outgoing)) return place.index();
  if (place.is(Place::Kind::WideSpill)) return firstWideSpill_ + (place.index() * kWordsOfVector);
  return place.index() + (place.is(Place::Kind::Spill) ? firstSpill_ : size_ / kWordSize);
}

}  // namespace demi::codegen
