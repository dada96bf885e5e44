#pragma once

#include <string_view>

#include "codecache/nmethod.h"
#include "core/base/pinned.h"
#include "runtime/tiering/inspection/output_file.h"

namespace demi {

// Describes code to Linux perf, in the format of its tools/perf/Documentation/jitdump-specification.txt. The
// simpler perf map would not do: perf applies that to anonymous memory only, and it cannot describe frames.
class JitDump : Pinned {
 public:
  // Throws std::system_error.
  explicit JitDump(const std::string& folder);
  ~JitDump();

  void add(const StubBlob& stub);
  void add(const NMethod& code);

 private:
  void addCode(const CodeBlob& blob, const std::string& name);
  void writeRecord(uint32_t kind, const std::string& body);

  OutputFile file_;
  void* marker_;
  uint64_t codeCount_ = 0;
};

}  // namespace demi
