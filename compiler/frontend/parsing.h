#pragma once

#include "compiler/frontend/activation.h"

// The parts of the parser, a file each. Those that take only an Activation parse its current instruction.
namespace demi::ir {

// method_parser.cpp: blocks, branches, handlers and returns.
void parseMethod(Activation& root);
// Returns the result, or nullptr for void.
Node* parseInlined(Activation& caller, Method& callee, std::span<Node* const> arguments);

// instructions.cpp: everything that goes on with the next instruction.
void parseInstruction(Activation& at);

// objects.cpp
void parseLoadConstant(Activation& at);
void parseField(Activation& at);
void parseArrayLoad(Activation& at, JavaType type);
void parseArrayStore(Activation& at, JavaType type);
void parseNew(Activation& at);
void parseNewArray(Activation& at);
void parseNewMultiArray(Activation& at);
Node* allocate(Activation& at, Class& type);
// `type` is the array's Class*.
Node* allocateArray(Activation& at, Node* type, Node* length);

// type_checks.cpp
void parseCheckCast(Activation& at);
void parseInstanceOf(Activation& at);
void checkArrayStore(Activation& at, Node* array, Node* value);
// Runs `check` on the object unless it is null.
void unlessNull(Emitter& emit, Node* object, FunctionRef<void(Node*)> check);
// The object, once it has passed a cast to `type`, which is nullptr if it is not known.
Node* castTo(Emitter& emit, Node* object, Class* type);
// The Class* of a java.lang.Class that is not null.
Node* classOfMirror(Emitter& emit, Node* mirror);
// 1 or 0. `object` may be null, and `type` is a Class*.
Node* testInstance(Emitter& emit, Node* object, FunctionRef<Node*()> type);
// The class in a row of a profile, if it is one that `object` can have.
Class* plausibleClass(Compilation& compilation, ClassId id, const Node& object);

// calls.cpp
void parseInvoke(Activation& at);

// inlining.cpp
struct InliningVerdict {
  bool inlines;
  const char* reason;
};
InliningVerdict judgeInlining(const Activation& at, Method& callee);

// osr_entry.cpp: fills the frame from the interpreter's.
void loadOsrFrame(Activation& root, uint32_t bci);

}  // namespace demi::ir
