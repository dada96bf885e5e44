#include "codecache/debug_info_recorder.h"
#include "compiler/codegen/code_generator.h"
#include "compiler/codegen/stubs.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/graph.h"
#include "core/base/flags.h"
#include "core/model/class.h"
#include "core/model/heap_access.h"
#include "core/model/loader.h"
#include "tests/compiler/a64/disassembly.h"

// qemu on x86-64 orders memory more strictly than AArch64 does, so only reading the code shows a missing
// barrier.
namespace demi {
namespace {

// A method of one object and one block.
class StraightMethod {
 public:
  StraightMethod() {
    method_.decoded.set(&body_);
    method_.holder = &type;
    type.group = &group_;
    type.loader = &loader_;
    type.instanceSize = 16;
    graph_.blocks.push_back(graph_.newBlock());
    object = add(ir::Op::Parameter, ir::Type::Reference, {});
  }

  ir::Node* add(ir::Op op, ir::Type result, std::initializer_list<ir::Node*> inputs) {
    ir::Node* node = graph_.newNode(op, result, inputs);
    graph_.entry()->append(node);
    return node;
  }

  ir::Node* access(ir::MemoryOrder order, ir::Node* stored = nullptr) {
    ir::Node* zero = graph_.intConstant(0);
    ir::Node* node = stored != nullptr ? add(ir::Op::Store, ir::Type::Void, {object, zero, stored})
                                       : add(ir::Op::Load, ir::Type::Int, {object, zero});
    node->access = {.offset = 12, .type = JavaType::Int, .order = order};
    return node;
  }

  // Without the slow paths.
  std::string listing() {
    add(ir::Op::Return, ir::Type::Void, {});
    ir::analyzeControlFlow(graph_);
    DebugInfoRecorder recorder(method_);
    const MachineCode code =
        generateCode(graph_, recorder, codegen::Cpu(Flags{}), Stubs{}, HeapAccess{}, true)
            .value()
            .machineCode;
    return disassemble(std::span(code.bytes).first(code.bytes.size() - code.stubSize));
  }

  Class type{};
  ir::Node* object = nullptr;

 private:
  static constexpr std::array kArguments{JavaType::Reference};

  ClassGroup group_;
  Loader loader_{};
  MethodBody body_{.argumentTypes = kArguments};
  Method method_{};
  ir::Graph graph_{method_, CompLevel::Simple};
};

bool hasInOrder(const std::string& listing, std::initializer_list<std::string_view> parts) {
  size_t at = 0;
  for (const std::string_view part : parts) at = at == std::string::npos ? at : listing.find(part, at);
  if (at == std::string::npos) MESSAGE(listing);
  return at != std::string::npos;
}

TEST_CASE("AArch64 writes a new object's header before anything can publish it") {
  StraightMethod method;
  method.add(ir::Op::NewInstance, ir::Type::Reference, {})->allocated = &method.type;
  CHECK(hasInOrder(method.listing(), {"str w", "dmb ishst", "lsr"}));
}

TEST_CASE("AArch64 acquires on locking and on a volatile load, and releases on the way out") {
  StraightMethod method;
  method.add(ir::Op::MonitorEnter, ir::Type::Void, {method.object});
  method.access(ir::MemoryOrder::Volatile, method.access(ir::MemoryOrder::Volatile));
  method.add(ir::Op::MonitorExit, ir::Type::Void, {method.object});
  const std::string listing = method.listing();
  if (listing.contains("cas")) {
    CHECK(hasInOrder(listing, {"casal w", "ldar w", "stlr w", "casl w"}));
  } else {
    CHECK(hasInOrder(listing, {"ldaxr w", "stlxr w", "ldar w", "stlr w", "stlxr w"}));
  }
}

TEST_CASE("AArch64's stubs order the runtime's stores, and leave x18 and x29 alone") {
  const StubCode stubs({}, std::array<const void*, kRuntimeEntries.size()>{});
  const Stubs offsets = stubs.at(nullptr);
  const auto from = [&](const void* stub) {
    return disassemble(stubs.bytes().subspan(std::bit_cast<size_t>(stub)));
  };
  const auto untilReturn = [](const std::string& text) { return text.substr(0, text.find("ret")); };
  CHECK(hasInOrder(untilReturn(from(offsets.callStub)), {"dmb ishst", "blr"}));
  CHECK(hasInOrder(untilReturn(from(offsets.interpreterEntry)), {"blr", "dmb ishst"}));
  CHECK(hasInOrder(untilReturn(from(offsets.isSubtype)), {"blr", "dmb ishst"}));
  const std::string all = from(nullptr);
  for (const char* name : {" x18", " w18", "[x18", " x29", " w29", "[x29"}) CHECK(!all.contains(name));
}

}  // namespace
}  // namespace demi
