// The reports of -XX:+PrintCodeCache, in HotSpot's formats.

#include <fmt/core.h>

#include "codecache/code_cache_state.h"
#include "core/base/flags.h"

namespace demi {
namespace {

constexpr std::array<std::string_view, std::to_underlying(BlobKind::NMethod)> kStubKindNames{
    "runtime", "uncommon trap", "deoptimization", "adapter", "buffer blob", "other"};

// The sections of some blobs, added up.
class SectionTotals {
 public:
  void add(const CodeBlob& blob) {
    ++count_;
    total_ += blob.size();
    for (size_t i = 0; i < kSectionCount; ++i) sizes_[i] += blob.section(static_cast<Section>(i)).size();
  }

  std::string row(std::string_view title) const {
    const std::string head = fmt::format(" #{} {} = {}K", count_, title, total_ / kKB);
    if (count_ == 0) return head + '\n';
    using enum Section;
    return fmt::format("{} (hdr {}, loc {}, code {}, stub {}, [oops {}, metadata {}, data {}, pcs {}])\n",
                       head, share(Header), share(Relocations), share(Code), share(Stub), share(Oops),
                       share(Metadata), share(Data), share(Pcs));
  }

 private:
  std::string share(Section section) const {
    const size_t size = sizes_[std::to_underlying(section)];
    return fmt::format("{}K {}%", size / kKB, size * 100 / total_);
  }

  size_t count_ = 0;
  size_t total_ = 0;
  std::array<size_t, kSectionCount> sizes_{};
};

std::string describeCodeHeap(const CodeHeap& heap, const uint8_t* cacheStart) {
  const auto address = [&](size_t offset) { return reinterpret_cast<uintptr_t>(cacheStart + offset); };
  return fmt::format(
      "CodeHeap '{}': size={}Kb used={}Kb max_used={}Kb free={}Kb\n bounds [{:#018x}, {:#018x}, {:#018x}]\n",
      heap.name(), heap.range().size / kKB, heap.usedBytes() / kKB, heap.maxUsedBytes() / kKB,
      heap.freeBytes() / kKB, address(heap.range().start), address(alignUp(heap.top(), pageSize())),
      address(heap.range().end()));
}

}  // namespace

std::string CodeCache::summary() const {
  const State& state = *state_;
  const Lock lock(state.mutex);
  std::string text;
  // The stubs' heap lies first and is listed last.
  for (size_t i = 1; i <= state.heaps.size(); ++i) {
    text += describeCodeHeap(state.heaps[i % state.heaps.size()], state.memory.executable());
  }
  size_t blobs = 0;
  size_t nmethodCount = 0;
  size_t adapters = 0;
  state.forEachBlob([&](const CodeBlob& blob) {
    ++blobs;
    if (blob.isNMethod()) ++nmethodCount;
    if (blob.kind() == BlobKind::Adapter) ++adapters;
  });
  const size_t size = state.memory.size();
  const size_t used = state.usedBytes();
  text += fmt::format("CodeCache: size={}Kb, used={}Kb, max_used={}Kb, free={}Kb\n", size / kKB, used / kKB,
                      state.maxUsedBytes / kKB, (size - used) / kKB);
  text += fmt::format(" total_blobs={}, nmethods={}, adapters={}, full_count={}\n", blobs, nmethodCount,
                      adapters, state.fullCount);
  // A full cache evicts code and never stops the compiler, so there is nothing to count.
  const bool compiles = state.flags.UseCompiler && state.flags.TieredStopAtLevel > 0;
  return text + fmt::format("Compilation: {}, stopped_count=0, restarted_count=0\n",
                            compiles ? "enabled" : "disabled (interpreter mode)");
}

std::string CodeCache::details() const {
  std::array<SectionTotals, kCompLevelNames.size()> live;
  std::array<SectionTotals, kCompLevelNames.size()> dead;
  std::array<SectionTotals, kStubKindNames.size()> stubs;
  size_t plain = 0;
  size_t stored = 0;
  const Lock lock(state_->mutex);
  state_->forEachBlob([&](const CodeBlob& blob) {
    if (!blob.isNMethod()) {
      stubs[std::to_underlying(blob.kind())].add(blob);
      return;
    }
    const auto& code = static_cast<const NMethod&>(blob);
    (code.isInUse() ? live : dead)[std::to_underlying(code.level())].add(code);
    if (code.isInUse()) {
      plain += code.plainDebugInfoSize();
      stored += code.section(Section::Data).size() + code.section(Section::Pcs).size();
    }
  });

  std::string text;
  for (size_t level = 0; level < live.size(); ++level) {
    text +=
        fmt::format("{}:\n{}{}", kCompLevelNames[level], live[level].row("live"), dead[level].row("dead"));
  }
  text += "Non-nmethod blobs:\n";
  for (size_t kind = 0; kind < stubs.size(); ++kind) text += stubs[kind].row(kStubKindNames[kind]);
  return text + fmt::format("Debug info: plain={} stored={} saved={}%\n", plain, stored,
                            plain == 0 ? 0 : (plain - stored) * 100 / plain);
}

}  // namespace demi
