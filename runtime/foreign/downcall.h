#pragma once

#include <span>
#include <vector>

#include "core/classfile/descriptor.h"
#include "core/model/slot.h"
#include "runtime/foreign/c_frame.h"

namespace demi {

// How to call the C functions of one signature. It is what the JDK takes for a downcall's stub.
//
// A downcall is *plain* if it only passes scalars in registers, in C's usual order, and takes at most one
// back. Most are. Its types say all there is to know, so it needs no plan, and has a direct wrapper once
// warm.
struct DowncallPlan {
  // The address that stands for the plan of any plain downcall.
  static constexpr int64_t kPlain = 1;

  // `types` are those of the arguments. A reference and the long after it are one address, and have one
  // place.
  bool isPlain(std::span<const JavaType> types, JavaType resultType) const;
  // It takes the references out of `values` before its first safepoint.
  Slot call(JavaThread& thread, std::span<const JavaType> types, const Slot* values) const;

  std::vector<CPlace> arguments;
  std::vector<CPlace> results;
  size_t stackWords = 0;  // an even number
  bool capturesErrno = false;
};

}  // namespace demi
