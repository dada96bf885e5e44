#include "runtime/jni/c_call.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace demi {
namespace {

template <class Result, class... Arguments>
uint64_t callReturning(void* function, Arguments... arguments) {
  return std::bit_cast<uint64_t>(reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...));
}

}  // namespace

template <size_t kStackArguments>
uint64_t CCall::callWithStack(void* function, bool returnsFloating) {
  std::fill(stack_.begin() + stackCount_, stack_.begin() + kStackArguments, 0);
  const auto spread = [&]<size_t... kI, size_t... kF, size_t... kS>(std::index_sequence<kI...>,
                                                                    std::index_sequence<kF...>,
                                                                    std::index_sequence<kS...>) {
    return returnsFloating ? callReturning<double>(function, integers_[kI]...,
                                                   std::bit_cast<double>(floating_[kF])..., stack_[kS]...)
                           : callReturning<uint64_t>(function, integers_[kI]...,
                                                     std::bit_cast<double>(floating_[kF])..., stack_[kS]...);
  };
  return spread(std::make_index_sequence<kIntegerRegisters>(), std::make_index_sequence<kFloatingRegisters>(),
                std::make_index_sequence<kStackArguments>());
}

uint64_t CCall::call(void* function, bool returnsFloating) {
  constexpr size_t kFew = 8;
  if (stackCount_ == 0) return callWithStack<0>(function, returnsFloating);
  return stackCount_ <= kFew ? callWithStack<kFew>(function, returnsFloating)
                             : callWithStack<kMaxStackArguments>(function, returnsFloating);
}

}  // namespace demi
