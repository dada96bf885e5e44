#pragma once

#include <string_view>

#include "codecache/nmethod.h"

namespace demi {

struct Jit;

// Numbers the compilations, counts bailouts, and prints what -XX:+PrintCompilation asks for. Needs
// Jit::mutex.
class CompileLog {
 public:
  explicit CompileLog(Jit& jit) : jit_(jit) {}

  void started(CompileId& id);
  void bailedOut(const CompileId& id, std::string_view reason);
  // The compiler did its part, but the result could not be installed.
  void discarded(const CompileId& id, std::string_view reason) const;
  void retired(const CompileId& id, std::string_view reason) const;

  // So that nothing follows the reports at exit.
  void close() { isClosed_ = true; }

 private:
  void print(const CompileId& id, std::string_view event, std::string_view reason) const;

  Jit& jit_;
  uint32_t compilations_ = 0;
  uint32_t bailouts_ = 0;
  bool isClosed_ = false;
};

}  // namespace demi
