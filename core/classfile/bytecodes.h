#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "core/classfile/bytecode_list.h"

namespace demi {

#define DEMI_BYTECODE_ENUMERATOR(name, ...) name,
enum class Bytecode : uint8_t { DEMI_BYTECODES(DEMI_BYTECODE_ENUMERATOR) };
#undef DEMI_BYTECODE_ENUMERATOR

enum class OperandFormat : uint8_t {
  None,
  Byte,
  Short,
  Local,
  Increment,
  ArrayType,
  ByteConstant,
  Constant,
  PaddedConstant,  // two more bytes follow the index
  Dimensions,
  Branch,
  WideBranch,
  TableSwitch,
  LookupSwitch,
  Wide,
};

// The length of an instruction, or 0 where that depends on its operands.
constexpr uint8_t fixedLengthOf(OperandFormat format) {
  using enum OperandFormat;
  switch (format) {
    case None: return 1;
    case Byte:
    case Local:
    case ArrayType:
    case ByteConstant: return 2;
    case Short:
    case Increment:
    case Constant:
    case Branch: return 3;
    case Dimensions: return 4;
    case PaddedConstant:
    case WideBranch: return 5;
    default: return 0;
  }
}

enum class BytecodeRole : uint8_t {
  Plain,
  LoadsLocal,
  StoresLocal,
  Increments,
  Shuffles,
  Branches,
  Subroutine,
  Throws,  // may throw, and otherwise goes on
  Invokes,
  Jumps,  // from here on, control never reaches the next instruction
  Switches,
  Returns,
  AlwaysThrows,
};

struct BytecodeInfo {
  std::string_view mnemonic;
  OperandFormat format;
  std::string_view pops;
  std::string_view pushes;
  BytecodeRole role;
  uint8_t fixedLength = fixedLengthOf(format);

  constexpr bool fallsThrough() const { return role < BytecodeRole::Jumps; }
};

#define DEMI_BYTECODE_INFO(name, mnemonic, format, pops, pushes, role) \
  BytecodeInfo{mnemonic, OperandFormat::format, pops, pushes, BytecodeRole::role},
inline constexpr std::array<BytecodeInfo, 202> kBytecodes{DEMI_BYTECODES(DEMI_BYTECODE_INFO)};
#undef DEMI_BYTECODE_INFO

constexpr const BytecodeInfo& infoOf(Bytecode bytecode) { return kBytecodes[std::to_underlying(bytecode)]; }

}  // namespace demi
