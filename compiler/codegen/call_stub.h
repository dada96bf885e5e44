#pragma once

#include "core/classfile/descriptor.h"
#include "core/model/slot.h"

// The way from C++ into compiled code.
namespace demi {

struct Method;
class Thread;

namespace codegen {
class Assembler;
class StubRoutines;
}  // namespace codegen

// Says where each argument of a call goes in an array of words, which has those for the general registers,
// those for the floating-point ones, and then those for the stack. Each must be zeroExtended().
class ArgumentWords {
 public:
  static constexpr uint32_t kFirstFloating = 8;
  static constexpr uint32_t kFirstOnStack = 16;
  static constexpr uint32_t kMost = kFirstOnStack + 256;

  ArgumentWords();

  uint32_t next(JavaType type) {
    if (isFloating(type)) return floating_ < kFirstOnStack ? floating_++ : stack_++;
    return general_ < generalEnd_ ? general_++ : stack_++;
  }
  uint32_t onStack() const { return stack_ - kFirstOnStack; }

 private:
  uint32_t generalEnd_;
  uint32_t general_ = 0;
  uint32_t floating_ = kFirstFloating;
  uint32_t stack_ = kFirstOnStack;
};

struct ResultRegisters {
  Slot general;
  Slot floating;

  Slot of(JavaType type) const { return isFloating(type) ? floating : general; }
};

// It loads every argument register, so the unused words must be there, with any contents.
using CallStub = ResultRegisters (*)(Thread& thread, const Slot* words, Method& method, const void* entry,
                                     uint32_t onStack);

void writeCallStub(codegen::Assembler& assembler, codegen::StubRoutines& routines);

}  // namespace demi
