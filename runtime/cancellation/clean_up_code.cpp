#include "runtime/cancellation/clean_up_code.h"

#include <algorithm>

#include "core/classfile/instruction.h"
#include "core/model/class.h"
#include "runtime/jdk/cancelling.h"

namespace demi {
namespace {

// What is left has no way to it but an exception.
void clearWhatEntryLeadsTo(const Code& code, std::vector<bool>& isCleanUp) {
  for (std::vector<uint32_t> unvisited{0}; !unvisited.empty();) {
    const Instruction instruction(code.bytecode, unvisited.back());
    unvisited.pop_back();
    if (!isCleanUp[instruction.bci()]) continue;
    isCleanUp[instruction.bci()] = false;
    instruction.forEachTarget([&](uint32_t target) { unvisited.push_back(target); });
    if (instruction.info().fallsThrough() && instruction.next() < code.bytecode.size())
      unvisited.push_back(instruction.next());
  }
}

// javac puts that copy, or the closing of a resource, right after a range that the handler covers. It goes up
// to the next such range, or to the handler.
uint32_t endOfCopyAfter(const Code& code, const ExceptionHandler& range) {
  uint32_t end = std::max(range.handler, range.end);
  for (const ExceptionHandler& other : code.handlers) {
    if (other.handler == range.handler && other.start >= range.end) end = std::min(end, other.start);
  }
  return end;
}

}  // namespace

std::vector<bool> findCleanUpCode(Method& method) {
  // The search for copies takes the square of their number.
  constexpr size_t kMostHandlers = 1000;
  const Code& code = method.body().code;
  std::vector isCleanUp(code.bytecode.size(), true);
  clearWhatEntryLeadsTo(code, isCleanUp);
  for (const ExceptionHandler& range : code.handlers.first(std::min(code.handlers.size(), kMostHandlers))) {
    if (range.catchType == 0 || jdk::isThrowable(method.holder->pool.className(range.catchType)))
      std::fill(isCleanUp.begin() + range.end, isCleanUp.begin() + endOfCopyAfter(code, range), true);
  }
  return isCleanUp;
}

bool onlyPassesOn(const Code& code, const ExceptionHandler& handler) {
  const Instruction first(code.bytecode, handler.handler);
  if (first.info().role != BytecodeRole::StoresLocal) return false;
  std::vector<bool> isSeen(code.bytecode.size());
  for (std::vector unvisited{first.next()}; !unvisited.empty();) {
    const Instruction instruction(code.bytecode, unvisited.back());
    unvisited.pop_back();
    if (isSeen[instruction.bci()]) continue;
    isSeen[instruction.bci()] = true;
    const BytecodeRole role = instruction.info().role;
    if (role == BytecodeRole::Returns || role == BytecodeRole::AlwaysThrows ||
        handler.start == instruction.bci())
      return false;
    instruction.forEachTarget([&](uint32_t target) { unvisited.push_back(target); });
    if (!instruction.info().fallsThrough() || instruction.next() == code.bytecode.size()) continue;
    const bool rethrows = role == BytecodeRole::LoadsLocal && instruction.local() == first.local() &&
                          Instruction(code.bytecode, instruction.next()).bytecode() == Bytecode::Athrow;
    if (!rethrows) unvisited.push_back(instruction.next());
  }
  return true;
}

}  // namespace demi
