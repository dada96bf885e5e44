#include "runtime/invoke/linkers.h"

#include <fmt/core.h>

#include "runtime/invoke/generated_class.h"
#include "runtime/invoke/linking_state.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr std::array<std::pair<jdk::MethodRow, DynamicLink::Kind>, 5> kLinkers{{
    {jdk::kInvokeBasic, DynamicLink::Kind::InvokeBasic},
    {jdk::kLinkToStatic, DynamicLink::Kind::LinkToStatic},
    {jdk::kLinkToSpecial, DynamicLink::Kind::LinkToSpecial},
    {jdk::kLinkToVirtual, DynamicLink::Kind::LinkToVirtual},
    {jdk::kLinkToInterface, DynamicLink::Kind::LinkToInterface},
}};

Method& generateLinkerStub(JavaThread& thread, const Method& linker, std::string_view descriptor) {
  const std::string own = linker.isStatic()
                              ? std::string(descriptor)
                              : fmt::format("(L{};{}", linker.holder->name, descriptor.substr(1));
  GeneratedClass generated(thread, *linker.holder, "$$Linker");
  GeneratedCode code(generated);
  code.loadParameters(own);
  code.invoke(linker.isStatic() ? Bytecode::Invokestatic : Bytecode::Invokevirtual, linker.holder->name,
              linker.name(), descriptor);
  code.returnValue(typeOfDescriptor(MethodDescriptor(descriptor).result()));

  // It is to be treated as the code of a LambdaForm is.
  ClassWriter& writer = generated.writer();
  ByteWriter annotations;
  annotations.u2(2);
  annotations.u2(writer.pool().utf8(jdk::kLambdaFormCompiled.descriptor())).u2(0);
  annotations.u2(writer.pool().utf8(jdk::kForceInline.descriptor())).u2(0);
  writer.addMethod(GeneratedClass::kLinkAccess, linker.name(), own, code)
      .add("RuntimeVisibleAnnotations", annotations.bytes());
  return generated.define().methods.front();
}

}  // namespace

std::optional<DynamicLink::Kind> linkerKindOf(const Method& polymorphic) {
  for (const auto& [linker, kind] : kLinkers) {
    if (linker.matches(polymorphic)) return kind;
  }
  return std::nullopt;
}

Method& linkerStub(JavaThread& thread, const Method& linker, std::string_view descriptor) {
  LinkingState& cache = thread.vm.linkingState();
  const std::string key = std::string(linker.name()).append(descriptor);
  {
    const Lock lock(cache.linkerStubsMutex);
    if (const auto found = cache.linkerStubs.find(key); found != cache.linkerStubs.end())
      return *found->second;
  }
  Method& stub = generateLinkerStub(thread, linker, descriptor);
  const Lock lock(cache.linkerStubsMutex);
  return *cache.linkerStubs.emplace(key, &stub).first->second;
}

// Their keys have no name, so they differ from those of the stubs.
void addDowncallLinker(JavaThread& thread, std::string_view descriptor, Method& linker) {
  LinkingState& cache = thread.vm.linkingState();
  const Lock lock(cache.linkerStubsMutex);
  cache.linkerStubs.emplace(descriptor, &linker);
}

Method* findDowncallLinker(JavaThread& thread, std::string_view descriptor) {
  LinkingState& cache = thread.vm.linkingState();
  const Lock lock(cache.linkerStubsMutex);
  const auto found = cache.linkerStubs.find(std::string(descriptor));
  return found != cache.linkerStubs.end() ? found->second : nullptr;
}

}  // namespace demi
