#pragma once

#include <optional>

#include "core/classfile/bytecodes.h"
#include "core/classfile/code.h"
#include "core/classfile/constant_pool_builder.h"
#include "core/classfile/descriptor.h"

namespace demi {

// Returns a count that fits its two bytes, and throws BadClassFile for any other.
size_t checkedCount(size_t count, std::string_view what);

// A table of attributes under construction.
class AttributesBuilder {
 public:
  explicit AttributesBuilder(ConstantPoolBuilder& pool) : pool_(&pool) {}

  void add(std::string_view name, Bytes contents = {});
  // An attribute that holds one constant's index, as ConstantValue, SourceFile and NestHost do.
  void addIndex(std::string_view name, uint16_t index);
  // One that holds a counted list of them, as Exceptions and NestMembers do.
  void addIndices(std::string_view name, std::span<const uint16_t> indices);
  void writeTo(ByteWriter& out) const;

 private:
  ConstantPoolBuilder* pool_;
  ByteWriter entries_;
  uint32_t count_ = 0;
};

// Emits one method's bytecode, and works out its max_stack and max_locals. It writes no stack maps, so its
// class must either go unverified or have a version below 51.
class CodeBuilder {
 public:
  enum class BytecodeLabel : uint32_t {};
  struct Case {
    int32_t key;
    BytecodeLabel target;
  };

  explicit CodeBuilder(ConstantPoolBuilder& pool) : pool_(pool), attributes_(pool) {}

  uint32_t position() const { return static_cast<uint32_t>(code_.size()); }

  // These choose the instruction by type, and its shortest form.
  void pushInt(int32_t value);
  void pushString(std::string_view text) { loadConstant(pool_.string(text)); }
  void loadConstant(uint16_t index);
  void load(JavaType type, uint32_t local);
  void store(JavaType type, uint32_t local);
  void returnValue(JavaType type);  // Void too
  void newArray(std::string_view elementDescriptor);

  // An instruction without operands.
  void emit(Bytecode bytecode);
  // bipush, sipush, newarray, and any instruction with a local's or a constant's index. Adds `wide` if the
  // local needs it, and invokeinterface's count.
  void emit(Bytecode bytecode, int32_t operand);
  void increment(uint32_t local, int32_t amount);
  // new, anewarray, checkcast and instanceof.
  void typeInstruction(Bytecode bytecode, std::string_view className);
  void newMultiArray(std::string_view descriptor, uint8_t dimensions);
  void field(Bytecode bytecode, std::string_view owner, std::string_view name, std::string_view descriptor);
  // `ownerIsInterface` matters to invokestatic and invokespecial only.
  void invoke(Bytecode bytecode, std::string_view owner, std::string_view name, std::string_view descriptor,
              bool ownerIsInterface = false);
  // For encodings that nothing above chooses.
  ByteWriter& raw() { return code_; }

  BytecodeLabel newLabel();
  void bind(BytecodeLabel label);
  // Empty until the label is bound.
  std::optional<uint32_t> positionOf(BytecodeLabel label) const;
  uint32_t boundPosition(BytecodeLabel label) const;
  void branch(Bytecode bytecode, BytecodeLabel target);
  void tableSwitch(int32_t low, std::span<const BytecodeLabel> targets, BytecodeLabel otherwise);
  // `cases` are in ascending order of key.
  void lookupSwitch(std::span<const Case> cases, BytecodeLabel otherwise);
  // An empty `className` catches everything.
  void addHandler(BytecodeLabel start, BytecodeLabel end, BytecodeLabel handler, std::string_view className);

  // These replace the figures that would be worked out.
  void setMaxStack(uint16_t slots) { maxStack_ = slots; }
  void setMaxLocals(uint16_t slots) { maxLocals_ = slots; }
  AttributesBuilder& attributes() { return attributes_; }

  // The contents of the Code attribute. Every label that was used is bound. Throws BadClassFile if the code
  // is too long, or a branch too far.
  ByteWriter finish(uint32_t argumentSlots);

 private:
  struct Jump {
    uint32_t instruction;
    uint32_t operand;
    BytecodeLabel target;
    bool isWide;
  };
  struct Handler {
    BytecodeLabel start;
    BytecodeLabel end;
    BytecodeLabel handler;
    uint16_t catchType;
  };

  void accessLocal(Bytecode first, Bytecode firstShort, JavaType type, uint32_t local);
  uint32_t beginSwitch(Bytecode bytecode, BytecodeLabel otherwise);
  void addOffset(uint32_t instruction, BytecodeLabel target, bool isWide);
  void resolveJumps();

  ConstantPoolBuilder& pool_;
  ByteWriter code_;
  AttributesBuilder attributes_;
  std::vector<std::optional<uint32_t>> labels_;
  std::vector<Jump> jumps_;
  std::vector<Handler> handlers_;
  std::optional<uint16_t> maxStack_;
  std::optional<uint16_t> maxLocals_;
};

}  // namespace demi
