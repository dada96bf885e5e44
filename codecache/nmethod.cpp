#include "codecache/nmethod.h"

#include <fmt/core.h>

#include "codecache/compiled_code.h"
#include "core/base/check.h"
#include "core/model/method.h"

namespace demi {

std::string CompileId::describe() const {
  if (method->access.isNative()) return method->qualifiedName() + " (native)";
  return fmt::format("{}{} ({} bytes)", method->qualifiedName(), isOsr() ? fmt::format(" @ {}", osrBci) : "",
                     method->body().code.bytecode.size());
}

NMethod::NMethod(const CompileId& id, const CompiledCode& code, const SectionSizes& sizes)
    : CodeBlob(BlobKind::NMethod, sizes),
      frameSize_(code.frameSize),
      id_(id),
      layout_(code.debugInfo.layout),
      plainDebugInfoSize_(code.debugInfo.plainSize) {}

std::span<Ref> NMethod::oops() {
  const std::span bytes = writable(Section::Oops);
  return {reinterpret_cast<Ref*>(bytes.data()), bytes.size() / sizeof(Ref)};
}

void NMethod::visitOops(RootVisitor visit) {
  for (Ref& oop : oops()) visit(oop);
}

std::span<const Metadata> NMethod::metadata() const {
  const Bytes bytes = section(Section::Metadata);
  return {reinterpret_cast<const Metadata*>(bytes.data()), bytes.size() / sizeof(Metadata)};
}

void NMethod::translate(FunctionRef<uintptr_t(uintptr_t)> translation) {
  entry_ = nullptr;
  frozen = nullptr;
  id_.isSaved = true;
  id_.method = std::bit_cast<Method*>(translation(std::bit_cast<uintptr_t>(id_.method)));
  // The bit that tags a class is like an offset into it.
  const std::span mentioned = writable(Section::Metadata);
  for (size_t at = 0; at < mentioned.size(); at += sizeof(Metadata))
    storeUnaligned(&mentioned[at], translation(loadUnaligned<uintptr_t>(&mentioned[at])));
  uint8_t* instructions = writable(Section::Code).data();
  decodeRelocations([&](const Relocation& relocation) {
    if (relocation.isAbsolute())
      relocation.setPointerIn(instructions, translation(relocation.pointerIn(instructions)));
  });
}

DebugInfo NMethod::debugInfo() const {
  return {section(Section::Data), section(Section::Pcs), metadata(), layout_};
}

Site NMethod::siteAt(const void* pc) const {
  const std::optional site = debugInfo().siteAt(offsetOf(pc));
  if (!site) DEMI_UNREACHABLE("a compiled frame has stopped where it has no debug info");
  return *site;
}

}  // namespace demi
