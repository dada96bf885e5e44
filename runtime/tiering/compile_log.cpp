#include "runtime/tiering/compile_log.h"

#include "core/base/clock.h"
#include "core/model/method.h"
#include "runtime/tiering/jit.h"

namespace demi {

void CompileLog::started(CompileId& id) {
  id.number = ++compilations_;
  print(id, id.method->access.isNative() && id.method->isStatic() ? "   (static)" : "", "");
}

void CompileLog::bailedOut(const CompileId& id, std::string_view reason) {
  print(id, "   COMPILE SKIPPED: ", fmt::format("{} (bailout {})", reason, ++bailouts_));
}

void CompileLog::discarded(const CompileId& id, std::string_view reason) const {
  print(id, "   discarded: ", reason);
}

void CompileLog::retired(const CompileId& id, std::string_view reason) const {
  print(id, "   made not entrant: ", reason);
}

void CompileLog::print(const CompileId& id, std::string_view event, std::string_view reason) const {
  if (!jit_.flags.PrintCompilation || isClosed_) return;
  Method& method = *id.method;
  const auto mark = [](bool applies, char letter) { return applies ? letter : ' '; };
  const std::string attributes{mark(id.isOsr(), '%'), mark(method.access.isSynchronized(), 's'),
                               mark(!method.body().code.handlers.empty(), '!'),
                               mark(!jit_.flags.BackgroundCompilation, 'b'),
                               mark(method.access.isNative(), 'n')};
  jit_.log.print("{:7} {:4} {} {}       {}{}{}\n", jit_.log.uptimeNanos() / kNanosPerMilli, id.number,
                 attributes, std::to_underlying(id.level), id.describe(), event, reason);
}

}  // namespace demi
