#pragma once

#include "compiler/frontend/parser_frame.h"

// The parts of the parser, a file each. Those that take only a ParserFrame parse its current instruction.
namespace demi::ir {

// method_parser.cpp: blocks, branches, handlers and returns.
void parseMethod(ParserFrame& root);
// Returns the result, or nullptr for void.
Node* parseInlined(ParserFrame& caller, Method& callee, std::span<Node* const> arguments);

// instructions.cpp: everything that goes on with the next instruction.
void parseInstruction(ParserFrame& at);

// objects.cpp
void parseLoadConstant(ParserFrame& at);
void parseField(ParserFrame& at);
void parseArrayLoad(ParserFrame& at, JavaType type);
void parseArrayStore(ParserFrame& at, JavaType type);
void parseNew(ParserFrame& at);
void parseNewArray(ParserFrame& at);
void parseNewMultiArray(ParserFrame& at);
Node* allocate(ParserFrame& at, Class& type);
// `type` is the array's Class*.
Node* allocateArray(ParserFrame& at, Node* type, Node* length);

// type_checks.cpp
void parseCheckCast(ParserFrame& at);
void parseInstanceOf(ParserFrame& at);
void checkArrayStore(ParserFrame& at, Node* array, Node* value);
// Runs `check` on the object unless it is null.
void unlessNull(GraphBuilder& emit, Node* object, FunctionRef<void(Node*)> check);
// The object, once it has passed a cast to `type`, which is nullptr if it is not known.
Node* castTo(GraphBuilder& emit, Node* object, Class* type);
// The java.lang.Class of a Class*.
Node* loadMirror(GraphBuilder& emit, Node* type, ReferenceFacts facts = {.isNonNull = true});
// The Class* of a java.lang.Class that is not null.
Node* classOfMirror(GraphBuilder& emit, Node* mirror);
// 1 or 0. `object` may be null, and `type` is a Class*.
Node* testInstance(GraphBuilder& emit, Node* object, FunctionRef<Node*()> type);
// The class in a row of a profile, if it is one that `object` can have.
Class* plausibleClass(Compilation& compilation, ClassId id, const Node& object);
// Guards that the object has the one class that the profile has seen at this instruction, if there is one.
Node* guessSoleClass(ParserFrame& at, Node* object);

// calls.cpp
void parseInvoke(ParserFrame& at);

// inlining.cpp
struct InliningVerdict {
  bool inlines;
  const char* reason;
};
InliningVerdict judgeInlining(const ParserFrame& at, Method& callee);

// osr_entry.cpp: fills the frame from the interpreter's.
void loadOsrFrame(ParserFrame& root, uint32_t bci);

}  // namespace demi::ir
