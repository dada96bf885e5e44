#include "core/classfile/liveness.h"

#include <doctest/doctest.h>

#include "core/classfile/bytecodes.h"

namespace demi {
namespace {

constexpr uint8_t opcode(Bytecode bytecode) { return std::to_underlying(bytecode); }

uint64_t liveBefore(const ControlFlow& flow, const Liveness& liveness, uint32_t bci) {
  uint64_t word = UINT64_MAX;
  liveness.forEachInstruction(flow.blockAt(bci), [&](uint32_t at, LocalSet live) {
    if (at == bci) word = live.words().front();
  });
  return word;
}

TEST_CASE("a local is live round a loop, and only as the type that is loaded") {
  using enum Bytecode;
  const auto bytecode = std::to_array<uint8_t>({
      opcode(Aload0), opcode(Astore1),           // 0
      opcode(Aload1), opcode(Pop),               // 2: the loop
      opcode(Iload2), opcode(Ifne), 0xff, 0xfd,  // 4: back to 2
      opcode(Lconst0), opcode(Lstore1),          // 8: overwrites 1 and 2
      opcode(Lload1), opcode(Lreturn),           // 10
  });
  const Code code{.maxStack = 2, .maxLocals = 3, .bytecode = bytecode};
  const ControlFlow flow(code);
  REQUIRE(flow.blocks().size() == 3);
  CHECK(flow.blockAt(5) == 1);
  CHECK(std::vector(flow.successorsOf(1).begin(), flow.successorsOf(1).end()) == std::vector<uint32_t>{2, 1});

  const Liveness all(flow);
  CHECK(liveBefore(flow, all, 0) == 0b101);
  CHECK(liveBefore(flow, all, 1) == 0b100);
  CHECK(liveBefore(flow, all, 5) == 0b110);
  CHECK(liveBefore(flow, all, 8) == 0);
  CHECK(liveBefore(flow, all, 10) == 0b010);
  const Liveness references(flow, JavaType::Reference);
  CHECK(liveBefore(flow, references, 5) == 0b010);
  CHECK(liveBefore(flow, references, 10) == 0);
}

TEST_CASE("what a handler loads is live throughout its range, stores notwithstanding") {
  using enum Bytecode;
  const auto bytecode = std::to_array<uint8_t>({
      opcode(AconstNull), opcode(Astore0),  // 0
      opcode(AconstNull), opcode(Astore0),  // 2: covered, up to 4
      opcode(Return),                       // 4
      opcode(Aload0), opcode(Athrow),       // 5: the handler
  });
  const std::array handlers{ExceptionHandler{.start = 2, .end = 4, .handler = 5, .catchType = 1},
                            ExceptionHandler{.start = 2, .end = 4, .handler = 5, .catchType = 0}};
  const Code code{.maxStack = 2, .maxLocals = 1, .bytecode = bytecode, .handlers = handlers};
  const ControlFlow flow(code);
  CHECK(flow.handlersOf(0).empty());
  CHECK(flow.handlersOf(1).size() == 1);
  CHECK(flow.handlersOf(2).empty());

  const Liveness liveness(flow);
  CHECK(liveBefore(flow, liveness, 1) == 0);
  CHECK(liveBefore(flow, liveness, 2) == 1);
  CHECK(liveBefore(flow, liveness, 3) == 1);
  CHECK(liveBefore(flow, liveness, 4) == 0);
}

TEST_CASE("overlapping handlers reach exactly the blocks that they cover, through few edges") {
  for (const uint32_t count : {1U, 2U, 7U, 100U, 20'000U}) {
    // Each of `count` nops is a block. Handler i covers a run of them, and is a lone athrow.
    std::vector<uint8_t> bytecode(count, opcode(Bytecode::Nop));
    bytecode.insert(bytecode.end(), count, opcode(Bytecode::Athrow));
    std::vector<ExceptionHandler> handlers(count);
    for (uint32_t i = 0; i < count; ++i)
      handlers[i] = {.start = i, .end = std::min(count, (3 * i) + 1), .handler = count + i};
    const Code code{.maxStack = 1, .bytecode = bytecode, .handlers = handlers};
    const ControlFlow flow(code);
    REQUIRE(flow.blocks().size() == 2 * count);

    size_t edges = 0;
    for (uint32_t node = 0; node < flow.nodeCount(); ++node) edges += flow.successorsOf(node).size();
    CHECK(edges <= 32 * count);
    for (uint32_t block = 0; block < 2 * count; block += 1 + (count / 128)) {
      std::vector<uint32_t> expected;
      for (const ExceptionHandler& handler : handlers) {
        if (handler.covers(block)) expected.push_back(handler.handler);
      }
      CHECK(flow.handlersOf(block) == expected);
    }
  }
}

}  // namespace
}  // namespace demi
