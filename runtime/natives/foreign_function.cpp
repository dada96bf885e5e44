#include "runtime/natives/foreign_function.h"

#include "runtime/loader/class_registry.h"

namespace demi {

void bindForeignFunction(Method& method, std::unique_ptr<ForeignFunction> function) {
  MethodBody& body = method.body();
  LoaderState& loader = LoaderState::of(*method.holder->loader);
  const Lock lock(loader.mutex);
  body.foreignFunction.set(function.get());
  if (function) loader.attachments.emplace_back(std::move(function));
}

}  // namespace demi
