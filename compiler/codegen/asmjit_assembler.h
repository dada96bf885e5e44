#pragma once

#include <asmjit/core.h>

#include <unordered_map>

#include "compiler/codegen/assembler.h"

namespace demi::codegen {

// The part of an assembler that is the same over each of asmjit's. Only a CPU's own folder includes this.
template <class Encoder, asmjit::Arch kArchitecture>
class AsmjitAssembler : public Assembler, private asmjit::ErrorHandler {
 public:
  CodeLabel newLabel() override { return CodeLabel{as.newLabel().id()}; }
  void bind(CodeLabel label) override { as.bind(of(label)); }
  uint32_t offset() override { return static_cast<uint32_t>(as.offset()); }
  uint32_t offsetOf(CodeLabel label) override { return static_cast<uint32_t>(code_.labelOffset(of(label))); }

  MachineCode takeCode() override {
    DEMI_CHECK(!code_.hasUnresolvedLinks() && !code_.hasRelocEntries());
    return {.bytes = {as.bufferData(), as.bufferPtr()}, .relocations = std::move(relocations)};
  }

 protected:
  AsmjitAssembler() {
    code_.init(asmjit::Environment(kArchitecture));
    code_.setErrorHandler(this);
    code_.attach(&as);
  }

  static asmjit::Label of(CodeLabel label) { return asmjit::Label(std::to_underlying(label)); }

  // The label of a word of data that holds `bits`.
  asmjit::Label literal(int64_t bits) {
    const auto [found, isNew] = literalLabels_.try_emplace(bits);
    if (isNew) {
      found->second = as.newLabel();
      literals_.push_back(bits);
    }
    return found->second;
  }

  // The label of a table with the 32-bit distance from itself to each target.
  asmjit::Label jumpTable(std::span<const CodeLabel> targets) {
    return tables_.emplace_back(JumpTable{as.newLabel(), {targets.begin(), targets.end()}}).label;
  }

  void emitData() {
    if (literals_.empty() && tables_.empty()) return;
    as.align(asmjit::AlignMode::kData, sizeof(int64_t));
    for (const int64_t bits : literals_) {
      as.bind(literalLabels_[bits]);
      as.embedInt64(bits);
    }
    for (const JumpTable& table : tables_) {
      const uint32_t start = offset();
      as.bind(table.label);
      for (const CodeLabel target : table.targets) as.embedUInt32(offsetOf(target) - start);
    }
  }

  // Without this, an instruction that asmjit rejects would simply be missing.
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
    DEMI_UNREACHABLE(message);
  }

 private:
  struct JumpTable {
    asmjit::Label label;
    std::vector<CodeLabel> targets;
  };

  asmjit::CodeHolder code_;
  std::vector<int64_t> literals_;
  std::unordered_map<int64_t, asmjit::Label> literalLabels_;
  std::vector<JumpTable> tables_;

 protected:
  Encoder as;
  std::vector<Relocation> relocations;
};

}  // namespace demi::codegen
