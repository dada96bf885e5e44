#include "runtime/tiering/call_plan.h"

#include "runtime/parts/vm.h"
#include "runtime/tiering/tiering.h"

namespace demi {

CallPlan::CallPlan(Vm& vm, Method& method)
    : stub_(std::bit_cast<CallStub>(vm.tiering().stubs().callStub)),
      returnsFloating_(isFloating(method.resultType)) {
  ArgumentWords words;
  for (const JavaType type : method.body().argumentTypes) places_.push_back(words.next(type));
  onStack_ = words.onStack();
}

}  // namespace demi
