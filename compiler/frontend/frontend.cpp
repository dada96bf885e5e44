#include "compiler/frontend/frontend.h"

#include "compiler/frontend/parsing.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/facts.h"
#include "compiler/limits.h"

namespace demi::ir {
namespace {

std::vector<Node*> addParameters(GraphBuilder& emit, Method& method) {
  std::vector<Node*> parameters;
  const auto add = [&](Type type, ReferenceFacts facts) {
    parameters.push_back(emit.addWithBits(Op::Parameter, type, static_cast<int64_t>(parameters.size())));
    parameters.back()->facts = facts;
  };
  if (!method.isStatic()) {
    ReferenceFacts facts = method.holder->isInterface() ? ReferenceFacts{} : factsOfInstance(*method.holder);
    facts.isNonNull = true;
    add(Type::Reference, facts);
  }
  for (const std::string_view parameter : MethodDescriptor(method.descriptor())) {
    add(typeOf(typeOfDescriptor(parameter)), emit.compilation.declaredFacts(*method.holder, parameter));
  }
  return parameters;
}

void buildNativeWrapper(GraphBuilder& emit, Method& method) {
  Node* arguments = emit.storeAsSlots(addParameters(emit, method));
  auto* state = emit.graph.arena.make<FrameState>(nullptr, &method, 0U, Resume::After);
  const Type type = typeOf(method.resultType);
  const Type bits = type == Type::Float ? Type::Int : Type::Long;
  Node* result = emit.callRuntime(RuntimeEntry::CallNative, isFloating(type) ? bits : type,
                                  {emit.compilation.constantOf(method), arguments}, state);
  if (isFloating(type)) result = emit.add(Op::Reinterpret, type, {result});
  emit.end(type == Type::Void ? emit.graph.newNode(Op::Return, type)
                              : emit.graph.newNode(Op::Return, Type::Void, {result}));
}

void buildFromBytecode(GraphBuilder& emit, Method& method, std::optional<uint32_t> osrBci) {
  const Code& code = method.body().code;
  if (code.bytecode.size() > kMaxBytecodeSize) throw CompilationTooLarge{"too much bytecode"};
  if (size_t{code.maxLocals} + code.maxStack > kMaxFrameSlots) throw CompilationTooLarge{"too many locals"};
  if (code.handlers.size() > kMaxHandlers) throw CompilationTooLarge{"too many exception handlers"};
  if (method.body().hasUnbalancedLocks) throw CompilationTooLarge{"unbalanced locks"};

  ParserFrame root(emit, method, nullptr, osrBci);
  if (osrBci) {
    loadOsrFrame(root, *osrBci);
  } else {
    uint32_t slot = 0;
    for (Node* parameter : addParameters(emit, method)) {
      root.setLocal(std::exchange(slot, slot + slotsOf(parameter->type)), parameter);
    }
  }
  parseMethod(root);
}

}  // namespace

void buildGraph(Compilation& compilation) {
  GraphBuilder emit(compilation);
  const CompileRequest& request = compilation.request;
  if (request.level == CompLevel::None) {
    buildNativeWrapper(emit, *request.method);
  } else {
    buildFromBytecode(emit, *request.method, request.osrBci);
  }
  analyzeControlFlow(compilation.graph);
}

}  // namespace demi::ir
