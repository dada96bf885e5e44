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
  // perf takes a routine's unwinding tables to follow its instructions, so no other may begin within this
  // many bytes. Between two nmethods there is a header.
  static constexpr uint32_t kRoomAfterCode = 96;
  static_assert(kRoomAfterCode <= sizeof(NMethod));

  // Throws std::system_error.
  explicit JitDump(const std::string& folder);
  ~JitDump();

  void add(const StubBlob& stub);
  void add(const NMethod& code);

 private:
  void addCode(const CodeBlob& blob, const StubSymbol& routine);
  void writeRecord(uint32_t kind, const std::string& body);

  OutputFile file_;
  void* marker_;
  uint64_t codeCount_ = 0;
};

}  // namespace demi
