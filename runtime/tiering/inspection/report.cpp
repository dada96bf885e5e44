// What -XX:CodeCacheReport writes. docs/code-cache-report.md describes each member.

#include <report_page.h>

#include <cmath>
#include <cstring>

#include "codecache/code_cache.h"
#include "core/base/log.h"
#include "gc/pause_record.h"
#include "runtime/tiering/inspection/code_history.h"
#include "runtime/tiering/inspection/json_writer.h"
#include "runtime/tiering/inspection/output_file.h"
#include "runtime/tiering/inspection/stream_figures.h"

namespace demi {
namespace {

constexpr int kReportVersion = 1;
constexpr std::array<std::string_view, 4> kOutcomeNames{"unfinished", "installed", "bailout", "discarded"};

template <class Nanos>
double reportedMillis(Nanos nanos) {
  return std::round(static_cast<double>(nanos) / 1e3) / 1e3;
}

// What is in the cache at the end.
struct CacheContents {
  struct HeapBlock {
    size_t start;
    size_t size;
    uint32_t compilation;  // 0 for a stub
    const StubBlob* stubs;
  };

  explicit CacheContents(const CodeCache& cache) {
    cache.forEachBlob([&](const CodeBlob& blob) {
      HeapBlock& block = blocks.emplace_back();
      block.start = static_cast<size_t>(blob.entry() - cache.start()) - blob.section(Section::Header).size();
      block.size = alignUp(blob.size(), CodeBlob::kAlignment);
      if (!blob.isNMethod()) {
        block.stubs = static_cast<const StubBlob*>(&blob);
        return;
      }
      const auto& code = static_cast<const NMethod&>(blob);
      block.compilation = code.id().number;
      if (code.isInUse()) streams.add(code);
    });
  }

  void write(JsonWriter& json) const {
    json.key("blocks").objects(blocks, [&](const HeapBlock& block) {
      json.member("start", block.start);
      json.member("size", block.size);
      if (block.stubs == nullptr) return json.member("compilation", block.compilation);
      json.member("stub", block.stubs->name());
      json.key("symbols").objects(block.stubs->symbols(), [&](const StubSymbol& symbol) {
        json.member("name", symbol.name);
        json.member("start", block.start + block.stubs->section(Section::Header).size() + symbol.offset);
        json.member("size", symbol.size);
      });
    });
    streams.write(json.key("streams"));
  }

  std::vector<HeapBlock> blocks;
  StreamFigures streams;
};

void writeCompilationRecord(JsonWriter& json, const CodeHistory::Record& record) {
  json.member("id", record.id.number);
  json.member("class", record.className);
  json.member("method", record.methodName);
  json.member("descriptor", record.descriptor);
  json.member("level", int{std::to_underlying(record.id.level)});
  if (record.id.isOsr()) json.member("osrBci", record.id.osrBci);
  if (record.id.isSaved) json.member("origin", "snapshot");
  json.member("bytecodeSize", record.bytecodeSize);
  json.member("outcome", kOutcomeNames[std::to_underlying(record.outcome)]);
  json.member("startedMs", reportedMillis(record.startedAt));
  if (record.outcome != CodeHistory::Outcome::Unfinished)
    json.member("endedMs", reportedMillis(record.endedAt));
  if (record.retiredAt) json.member("retiredMs", reportedMillis(*record.retiredAt));
  if (!record.reason.empty()) json.member("reason", record.reason);
  json.key("sections").object([&] {
    for (size_t i = 0; i < kSectionCount; ++i) json.member(kSectionNames[i], record.sections[i]);
  });
  json.key("inlining").objects(record.inlining, [&](const InliningDecision& call) {
    json.member("depth", call.depth);
    json.member("bci", call.bci);
    json.member("callee", call.callee);
    json.member("inlined", call.isInlined);
    json.member("reason", call.reason);
  });
  json.key("deoptimizations").objects(record.deoptimizations, [&](const CodeHistory::Deoptimizations& site) {
    json.member("in", site.method);
    json.member("bci", site.bci);
    json.member("cause", site.cause);
    json.member("count", site.count);
  });
}

void writePauseRecord(JsonWriter& json, const PauseRecord& pause) {
  json.member("atMs", reportedMillis(pause.uptimeNanos - pause.pauseNanos));
  json.member("pauseMs", reportedMillis(pause.pauseNanos));
  json.member("full", pause.isFull);
  json.member("predictedCopyMs", reportedMillis(pause.predictedCopyNanos));
  json.member("copyMs", reportedMillis(pause.copyNanos));
  json.member("copied", pause.copied);
  json.member("promoted", pause.promoted);
  json.member("tenuringThreshold", pause.tenuringThreshold);
  std::array<size_t, AgeTable::kCohorts> census{};
  for (uint32_t age = 0; age < census.size(); ++age) census[age] = pause.census[age];
  json.key("census").array(census, [&](size_t bytes) { json.value(bytes); });
}

}  // namespace

void CodeHistory::writeHeaps(JsonWriter& json) const {
  json.key("heaps").objects(cache_.heaps(), [&](const CodeCache::HeapUsage& heap) {
    json.member("name", heap.name);
    json.member("start", heap.start);
    json.member("size", heap.size);
    json.member("used", heap.used);
    json.member("maxUsed", heap.maxUsed);
  });
  json.key("occupancy").objects(occupancy_, [&](const OccupancySample& sample) {
    json.member("atMs", reportedMillis(sample.at));
    json.key("used").array(sample.usedByHeap, [&](size_t bytes) { json.value(bytes); });
  });
}

std::string CodeHistory::report(std::span<const PauseRecord> pauses, bool isPage) {
  sampleOccupancy();
  JsonWriter json;
  json.object([&] {
    json.member("version", kReportVersion);
    json.member("uptimeMs", reportedMillis(log_.uptimeNanos()));
    writeHeaps(json);
    CacheContents(cache_).write(json);
    json.key("compilations").objects(records_, [&](const Record& record) {
      writeCompilationRecord(json, record);
    });
    json.key("pauses").objects(pauses, [&](const PauseRecord& pause) { writePauseRecord(json, pause); });
  });
  return isPage ? fmt::format("{}{}{}", kReportPageHead, json.text(), kReportPageTail) : json.text() + '\n';
}

void CodeHistory::writeReport(std::span<const PauseRecord> pauses) {
  const std::string text = report(pauses, isPage_);
  const OutputFile file(openStdioFile(path_.c_str(), "w"));
  if (!file || !writeAndFlush(file.get(), text)) {
    log_.warning(LogTag::CodeCache, "Cannot write {}: {}", path_, std::generic_category().message(errno));
  }
}

}  // namespace demi
