#pragma once

#include "runtime/continuations/frozen_stack.h"

// Walks that can also read the references in a frame's locals, be it interpreted, compiled or frozen.
namespace demi {

struct Class;

struct LocalReference {
  BareRef object = Ref::Null;
  const Class* eliminated = nullptr;  // the class of an object that compiled code has never made
};

struct FrameWithLocals : JavaFrame {
  bool isNative;                  // or replaced by the VM. It then has no locals
  InterpreterFrame* interpreted;  // if it is one, and on a stack
  // For a local that holds a reference which the method has yet to use.
  FunctionRef<LocalReference(uint32_t index)> local;
};

// Returns whether to go on. It runs in a NoSafepointScope.
using LocalsVisitor = FunctionRef<bool(const FrameWithLocals&)>;

// From `newest`, which lies in `mount` unless that is nullptr, to the end of that Java thread.
void walkWithLocals(JavaThread& current, const StackTop& newest, const Mount* mount, LocalsVisitor visit);
// False if the visitor stopped the walk.
bool walkWithLocals(const FrozenStack& frozen, LocalsVisitor visit);

}  // namespace demi
