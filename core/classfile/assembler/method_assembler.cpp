#include "core/classfile/assembler/method_assembler.h"

#include <algorithm>
#include <array>

#include "core/classfile/assembler/declaration.h"
#include "core/classfile/assembler/instruction_assembler.h"
#include "core/classfile/format.h"

namespace demi::assembler {
namespace {

// In the order of their numbers.
constexpr std::array<std::string_view, 9> kStackMapTypes{
    "Top", "Integer", "Float", "Double", "Long", "Null", "UninitializedThis", "Object", "Uninitialized"};
constexpr uint8_t kFullStackMapFrame = 255;
constexpr size_t kMaxStackMapTypes = 4 * kMB;

class MethodAssembler {
 public:
  MethodAssembler(Scanner& in, ClassWriter& writer)
      : in_(in),
        writer_(writer),
        pool_(writer.pool()),
        code_(pool_),
        instructions_(in, pool_, code_),
        declaration_(pool_) {}

  void run() {
    const AccessFlags access{in_.accessFlags()};
    const ScannedMember method = scanMethod(in_, Qualified::No);
    for (in_.nextLineBefore(".end method"); scanLine(); in_.nextLineBefore(".end method")) {
    }
    instructions_.checkLabels();
    const bool hasCode = code_.position() > 0;
    if (hasCode == access.hasAny(AccessFlags::kAbstract | AccessFlags::kNative)) {
      failAt(in_.lineStart(), hasCode ? "an abstract or native method cannot have instructions"
                                      : "a method needs instructions unless it is abstract or native");
    }
    addLines();
    addVariables("LocalVariableTable", variables_);
    addVariables("LocalVariableTypeTable", genericVariables_);
    addStackMaps();
    AttributesBuilder& attributes =
        hasCode ? writer_.addMethod(access.bits, method.name, method.descriptor, code_)
                : writer_.addMethod(access.bits, method.name, method.descriptor);
    if (!thrown_.empty()) attributes.addIndices("Exceptions", thrown_);
    declaration_.addTo(attributes, MethodDescriptor(method.descriptor).parameterCount());
  }

 private:
  using BytecodeLabel = CodeBuilder::BytecodeLabel;

  struct Line {
    uint32_t bci;
    uint16_t number;
  };
  struct Variable {
    uint16_t local;
    uint16_t name;
    uint16_t type;
    std::optional<BytecodeLabel> start;
    std::optional<BytecodeLabel> end;
  };
  struct MapType {
    uint8_t tag;
    std::optional<uint16_t> classIndex;
    std::optional<BytecodeLabel> allocation;
  };
  struct StackMap {
    SourcePosition position;
    uint32_t bci;
    std::optional<BytecodeLabel> label;
    std::vector<MapType> locals;
    std::vector<MapType> stack;
  };

  // False at the end of the method.
  bool scanLine() {
    while (instructions_.acceptLabelDefinition()) {
    }
    if (in_.acceptEnd("method")) return false;
    if (in_.atEndOfLine() || declaration_.acceptDirective(in_)) return true;
    if (in_.accept(".limit")) {
      scanLimit();
    } else if (in_.accept(".throws")) {
      thrown_.push_back(pool_.classRef(in_.className()));
    } else if (in_.accept(".catch")) {
      scanCatch();
    } else if (in_.accept(".line")) {
      lines_.push_back({.bci = code_.position(), .number = in_.integer<uint16_t>()});
    } else if (in_.accept(".var")) {
      scanVariable();
    } else if (in_.accept(".stack")) {
      scanStackMap();
    } else if (in_.peek().text.starts_with('.')) {
      failExpecting("an instruction, a method's directive or '.end method'", in_.peek());
    } else {
      instructions_.scanInstruction();
    }
    return true;
  }

  void scanLimit() {
    if (in_.accept("stack")) {
      code_.setMaxStack(in_.integer<uint16_t>());
    } else if (in_.accept("locals") || in_.accept("vars")) {
      code_.setMaxLocals(in_.integer<uint16_t>());
    } else {
      failExpecting("'stack' or 'locals'", in_.peek());
    }
  }

  BytecodeLabel labelAfter(std::string_view word) {
    in_.expect(word);
    return instructions_.scanLabel();
  }

  void scanCatch() {
    const std::string caught = in_.accept("all") ? "" : in_.className();
    const BytecodeLabel start = labelAfter("from");
    const BytecodeLabel end = labelAfter("to");
    code_.addHandler(start, end, labelAfter("using"), caught);
  }

  void scanVariable() {
    Variable variable{.local = in_.integer<uint16_t>()};
    in_.expect("is");
    const ScannedMember declared = scanField(in_, Qualified::No);
    variable.name = pool_.utf8(declared.name);
    variable.type = pool_.utf8(declared.descriptor);
    const uint16_t signature = in_.accept("signature") ? pool_.utf8(in_.wordOrString("a signature")) : 0;
    if (!in_.atEndOfLine()) {
      variable.start = labelAfter("from");
      variable.end = labelAfter("to");
    }
    variables_.push_back(variable);
    variable.type = signature;
    if (signature != 0) genericVariables_.push_back(variable);
  }

  void scanStackMap() {
    StackMap map{.position = in_.lineStart(), .bci = code_.position()};
    if (in_.accept("use")) {
      if (!maps_.empty()) map.locals = maps_.back().locals;
      if (in_.atInteger()) map.locals.resize(in_.integer(0, std::ssize(map.locals)));
      in_.expect("locals");
    }
    for (in_.nextLineBefore(".end stack"); !in_.acceptEnd("stack"); in_.nextLineBefore(".end stack")) {
      if (in_.accept("locals")) {
        scanMapTypes(map.locals);
      } else if (in_.accept("stack")) {
        scanMapTypes(map.stack);
      } else if (!in_.accept("offset")) {
        failExpecting("'offset', 'locals', 'stack' or '.end stack'", in_.peek());
      } else if (in_.atInteger()) {
        map.bci = in_.integer<uint16_t>();
      } else {
        map.label = instructions_.scanLabel();
      }
    }
    mapTypes_ += map.locals.size() + map.stack.size();
    if (mapTypes_ > kMaxStackMapTypes) failAt(map.position, "the method's stack maps are too large");
    maps_.push_back(std::move(map));
  }

  void scanMapTypes(std::vector<MapType>& types) {
    while (!in_.atEndOfLine()) {
      const auto* name = std::ranges::find(kStackMapTypes, in_.peek().text);
      if (name == kStackMapTypes.end() || !in_.accept(*name)) {
        failExpecting("a type such as Integer, Top or Object java/lang/String", in_.peek());
      }
      MapType& type = types.emplace_back(MapType{.tag = static_cast<uint8_t>(name - kStackMapTypes.begin())});
      if (*name == "Object") type.classIndex = pool_.classRef(in_.className());
      if (*name == "Uninitialized") type.allocation = instructions_.scanLabel();
    }
  }

  uint32_t positionOr(std::optional<BytecodeLabel> label, uint32_t otherwise) const {
    return label ? code_.boundPosition(*label) : otherwise;
  }

  void addLines() {
    std::erase_if(lines_, [&](const Line& line) { return line.bci == code_.position(); });
    if (lines_.empty()) return;
    ByteWriter table;
    table.u2(checkedCount(lines_.size(), "line numbers"));
    for (const Line& line : lines_) table.u2(line.bci).u2(line.number);
    code_.attributes().add("LineNumberTable", table.bytes());
  }

  void addVariables(std::string_view attribute, std::span<const Variable> variables) {
    if (variables.empty()) return;
    ByteWriter table;
    table.u2(checkedCount(variables.size(), "variables"));
    for (const Variable& variable : variables) {
      const uint32_t start = positionOr(variable.start, 0);
      table.u2(start).u2(positionOr(variable.end, code_.position()) - start);
      table.u2(variable.name).u2(variable.type).u2(variable.local);
    }
    code_.attributes().add(attribute, table.bytes());
  }

  void writeMapTypes(ByteWriter& table, std::span<const MapType> types) const {
    table.u2(checkedCount(types.size(), "types in a stack map"));
    for (const MapType& type : types) {
      table.u1(type.tag);
      if (type.classIndex) table.u2(*type.classIndex);
      if (type.allocation) table.u2(code_.boundPosition(*type.allocation));
    }
  }

  void addStackMaps() {
    if (maps_.empty()) return;
    for (StackMap& map : maps_) map.bci = positionOr(map.label, map.bci);
    std::ranges::sort(maps_, {}, &StackMap::bci);
    ByteWriter table;
    table.u2(checkedCount(maps_.size(), "stack maps"));
    uint32_t next = 0;
    for (const StackMap& map : maps_) {
      if (map.bci < next) failAt(map.position, "this instruction already has a stack map");
      table.u1(kFullStackMapFrame).u2(map.bci - next);
      writeMapTypes(table, map.locals);
      writeMapTypes(table, map.stack);
      next = map.bci + 1;
    }
    code_.attributes().add("StackMapTable", table.bytes());
  }

  Scanner& in_;
  ClassWriter& writer_;
  ConstantPoolBuilder& pool_;
  CodeBuilder code_;
  InstructionAssembler instructions_;
  Declaration declaration_;
  std::vector<uint16_t> thrown_;
  std::vector<Line> lines_;
  std::vector<Variable> variables_;
  std::vector<Variable> genericVariables_;
  std::vector<StackMap> maps_;
  size_t mapTypes_ = 0;
};

}  // namespace

void assembleMethod(Scanner& in, ClassWriter& writer) { MethodAssembler(in, writer).run(); }

}  // namespace demi::assembler
