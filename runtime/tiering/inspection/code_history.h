#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codecache/nmethod.h"
#include "runtime/tiering/inspection/inlining_decision.h"

namespace demi {

class CodeCache;
class JsonWriter;
class Log;
struct PauseRecord;

// All that has happened in the code cache, for -XX:CodeCacheReport. It holds no pointer to a method or to
// code, since it outlives both.
class CodeHistory {
 public:
  enum class Outcome : uint8_t { Unfinished, Installed, BailedOut, Discarded };

  struct Deoptimizations {
    std::string method;
    uint32_t bci;
    std::string_view cause;
    uint64_t count;
  };

  struct Record {
    std::string className;
    std::string methodName;
    std::string descriptor;
    CompileId id;
    size_t bytecodeSize = 0;
    int64_t startedAt = 0;
    int64_t endedAt = 0;
    std::optional<int64_t> retiredAt;
    Outcome outcome = Outcome::Unfinished;
    std::string reason;  // for not being installed, or for being retired
    CodeBlob::SectionSizes sections{};
    std::vector<InliningDecision> inlining;
    std::vector<Deoptimizations> deoptimizations;
  };

  // Tries the file at once, so that a bad path is not found out only at exit, but leaves it as it is until
  // then. Throws std::runtime_error.
  CodeHistory(const CodeCache& cache, Log& log, const std::string& path);
  // One that begins now, with the code that is in the cache, and only serves for report().
  CodeHistory(const CodeCache& cache, Log& log);

  void start(const CompileId& id);
  Record& recordOf(const CompileId& id) { return records_[id.number - 1]; }
  void end(const CompileId& id, Outcome outcome, std::string_view reason);
  void install(const NMethod& code);
  void retire(const CompileId& id, std::string_view reason);
  // `cause` is a literal.
  void deoptimize(const CompileId& id, const std::string& method, uint32_t bci, std::string_view cause);
  void sampleOccupancy();

  // Whether it has grown as large as it may, which takes some tens of thousands of compilations.
  bool isFull() const;
  std::string report(std::span<const PauseRecord> pauses, bool isPage);
  void writeReport(std::span<const PauseRecord> pauses);

 private:
  struct OccupancySample {
    int64_t at;
    std::vector<size_t> usedByHeap;
  };

  static void noteSections(Record& record, const NMethod& code);
  void writeHeaps(JsonWriter& json) const;

  const CodeCache& cache_;
  Log& log_;
  std::string path_;
  bool isPage_ = false;
  std::vector<Record> records_;  // by number
  std::vector<OccupancySample> occupancy_;
  size_t recordedBytes_ = 0;  // roughly, without the occupancy
};

}  // namespace demi
