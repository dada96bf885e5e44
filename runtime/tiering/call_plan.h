#pragma once

#include <vector>

#include "compiler/codegen/call_stub.h"
#include "core/model/method.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {

// For C++ that calls one method, or its overriders, again and again. Once that has been compiled, the caller
// puts each argument straight where the call stub wants it.
class CallPlan {
 public:
  CallPlan(Vm& vm, Method& method);

  // The index among the words of each argument, the receiver included.
  std::span<const uint16_t> places() const { return places_; }

  // Whether the method has compiled code, and the thread has stack for it. If not, use callWithSlots, which
  // also reports a lack of stack.
  [[gnu::always_inline]] static bool canCall(JavaThread& thread, const Method& callee) noexcept {
    return callee.compiled.get() != nullptr &&
           reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >= thread.stack.nativeLimit &&
           (thread.stack.topFrame == nullptr || freeSlots(thread) <= thread.stack.interpreterLimit);
  }

  // An exception is left pending.
  [[gnu::always_inline]] Slot call(JavaThread& thread, Method& callee, const Slot* words) const noexcept {
    const ActivationScope activation(thread);
    const ResultRegisters results = stub_(thread, words, callee, callee.entry.get(), onStack_);
    return returnsFloating_ ? results.floating : results.general;
  }

 private:
  CallStub stub_;
  std::vector<uint16_t> places_;
  uint32_t onStack_;
  bool returnsFloating_;
};

}  // namespace demi
