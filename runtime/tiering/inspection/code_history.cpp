#include "runtime/tiering/inspection/code_history.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "codecache/code_cache.h"
#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/model/class.h"
#include "runtime/tiering/inspection/output_file.h"

namespace demi {
namespace {

// It is made absolute, since the host may change its folder.
std::string checkedReportPath(const std::string& path) {
  if (!path.ends_with(".json") && !path.ends_with(".html"))
    throw std::runtime_error("-XX:CodeCacheReport needs a file whose name ends in .json or .html, not " +
                             path);
  const bool existed = access(path.c_str(), F_OK) == 0;
  openOutputFile(path, "a");
  const std::unique_ptr<char, decltype(&std::free)> absolute(realpath(path.c_str(), nullptr), std::free);
  std::string result = absolute ? absolute.get() : path;
  if (!existed) unlink(result.c_str());
  return result;
}

}  // namespace

CodeHistory::CodeHistory(const CodeCache& cache, Log& log, const std::string& path)
    : cache_(cache), log_(log), path_(checkedReportPath(path)), isPage_(path.ends_with(".html")) {
  sampleOccupancy();
}

CodeHistory::CodeHistory(const CodeCache& cache, Log& log) : cache_(cache), log_(log) {
  for (const NMethod* code : cache.nmethods()) {
    start(code->id());
    Record& record = records_.back();
    record.endedAt = record.startedAt;
    record.outcome = Outcome::Installed;
    if (!code->isInUse()) record.retiredAt = record.endedAt;
    noteSections(record, *code);
  }
  std::ranges::sort(records_, {}, [](const Record& record) { return record.id.number; });
}

void CodeHistory::noteSections(Record& record, const NMethod& code) {
  for (size_t i = 0; i < kSectionCount; ++i)
    record.sections[i] = static_cast<uint32_t>(code.section(static_cast<Section>(i)).size());
}

void CodeHistory::start(const CompileId& id) {
  Method& method = *id.method;
  records_.push_back(
      {.className = method.holder->javaName(),
       .methodName = std::string(method.name()),
       .descriptor = std::string(method.descriptor()),
       .id = {.number = id.number, .osrBci = id.osrBci, .level = id.level, .isSaved = id.isSaved},
       .bytecodeSize = method.body().code.bytecode.size(),
       .startedAt = log_.uptimeNanos()});
}

void CodeHistory::end(const CompileId& id, Outcome outcome, std::string_view reason) {
  Record& record = recordOf(id);
  record.endedAt = log_.uptimeNanos();
  record.outcome = outcome;
  record.reason = reason;
  recordedBytes_ +=
      sizeof(Record) + record.className.size() + record.methodName.size() + record.descriptor.size();
  for (const InliningDecision& decision : record.inlining)
    recordedBytes_ += sizeof(decision) + decision.callee.size();
}

bool CodeHistory::isFull() const {
  constexpr size_t kMostBytes = 64 * kMB;
  constexpr size_t kBytesOfSample = 2 * sizeof(OccupancySample);
  return recordedBytes_ + (occupancy_.size() * kBytesOfSample) > kMostBytes;
}

void CodeHistory::install(const NMethod& code) {
  end(code.id(), Outcome::Installed, "");
  noteSections(recordOf(code.id()), code);
  sampleOccupancy();
}

void CodeHistory::retire(const CompileId& id, std::string_view reason) {
  Record& record = recordOf(id);
  record.retiredAt = log_.uptimeNanos();
  record.reason = reason;
}

void CodeHistory::deoptimize(const CompileId& id, const std::string& method, uint32_t bci,
                             std::string_view cause) {
  std::vector<Deoptimizations>& sites = recordOf(id).deoptimizations;
  const auto known = std::ranges::find_if(sites, [&](const Deoptimizations& site) {
    return site.bci == bci && site.cause == cause && site.method == method;
  });
  if (known != sites.end()) {
    ++known->count;
  } else {
    sites.push_back({.method = method, .bci = bci, .cause = cause, .count = 1});
    recordedBytes_ += sizeof(Deoptimizations) + method.size();
  }
}

// One sample to a millisecond, which is the last in it.
void CodeHistory::sampleOccupancy() {
  OccupancySample sample{.at = log_.uptimeNanos()};
  for (const CodeCache::HeapUsage& heap : cache_.heaps()) sample.usedByHeap.push_back(heap.used);
  if (!occupancy_.empty() && occupancy_.back().at / kNanosPerMilli == sample.at / kNanosPerMilli)
    occupancy_.pop_back();
  occupancy_.push_back(std::move(sample));
}

}  // namespace demi
