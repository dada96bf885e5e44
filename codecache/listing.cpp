#include "codecache/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "codecache/code_cache.h"
#include "codecache/compiled_code.h"
#include "codecache/disassembler.h"
#include "core/classfile/instruction.h"
#include "core/model/class.h"
#include "core/model/deopt.h"
#include "core/model/heap_access.h"

namespace demi {
namespace {

std::string describeLocation(Location location) {
  switch (location.kind) {
    case Location::Kind::Stack: return fmt::format("[sp+{:#x}]", location.value * 8);
    case Location::Kind::Register: return Disassembler::registerName(static_cast<uint32_t>(location.value));
    case Location::Kind::Constant: return std::to_string(location.value);
    case Location::Kind::Oop: return fmt::format("oop#{}", location.value);
    case Location::Kind::Object: return fmt::format("object#{}", location.value);
    default: return "_";
  }
}

std::string describeLocations(const std::vector<Location>& locations) {
  std::string text;
  for (const Location location : locations) text += (text.empty() ? "" : " ") + describeLocation(location);
  return '{' + text + '}';
}

std::string describeMetadata(Metadata metadata) {
  const Method* method = metadata.method();
  return method != nullptr ? "method " + method->qualifiedName() : "class " + metadata.type().javaName();
}

std::string describeDependency(const Dependency& dependency) {
  if (dependency.method != nullptr) return dependency.method->qualifiedName() + " is not overridden";
  if (dependency.kind == Dependency::Kind::NoFinalizers)
    return dependency.type->javaName() + " has no subclass with a finalizer";
  return dependency.type->javaName() +
         (dependency.kind == Dependency::Kind::NoSubclasses ? " has no subclass" : " has one implementor");
}

std::string describeScope(const Scope& scope) {
  Method& method = *scope.method;
  if (!method.hasBytecode()) return method.qualifiedName();
  const std::string_view action = scope.resume == Resume::Entry
                                      ? "entry"
                                      : Instruction(method.body().code.bytecode, scope.bci).info().mnemonic;
  const int32_t line = method.lineNumber(scope.bci);
  return fmt::format("{} @ {} {}{}{}", method.qualifiedName(), scope.bci, action,
                     line < 0 ? "" : fmt::format(" (line {})", line),
                     scope.resume == Resume::Reexecute ? ", reexecute" : "");
}

std::string listSections(const CodeBlob& blob) {
  std::string text;
  const uint8_t* next = blob.entry() - blob.section(Section::Header).size();
  for (size_t i = 0; i < kSectionCount; ++i) {
    const size_t size = blob.section(static_cast<Section>(i)).size();
    if (size == 0) continue;
    text += fmt::format("  {:8} [{}, {}) = {}\n", kSectionNames[i], static_cast<const void*>(next),
                        static_cast<const void*>(next + size), size);
    next += size;
  }
  return text;
}

}  // namespace

std::string listStubs(const StubBlob& stubs) {
  std::string text = fmt::format("Blob '{}', {} bytes\n{}", stubs.name(), stubs.size(), listSections(stubs));
  for (const StubSymbol& symbol : stubs.symbols())
    text += fmt::format("  stub +{:#x}: {}, {} bytes\n", symbol.offset, symbol.name, symbol.size);
  return text;
}

Listing::Listing(const CodeCache& cache, const HeapAccess& heap, NMethod& code, AddressNames names)
    : cache_(cache), heap_(heap), code_(code), names_(std::move(names)) {
  for (const Metadata metadata : code.metadata()) {
    const void* address =
        metadata.method() != nullptr ? static_cast<void*>(metadata.method()) : &metadata.type();
    names_.emplace(reinterpret_cast<uintptr_t>(address), describeMetadata(metadata));
  }
}

std::string Listing::title() const {
  const CompileId& id = code_.id();
  return fmt::format("Compiled method {} at level {}: {}, {} bytes, frame of {}\n", id.number,
                     std::to_underlying(id.level), id.describe(), code_.size(), code_.frameSize());
}

std::string Listing::describeOop(size_t index) const {
  const Ref oop = code_.oops()[index];
  const Class& type = heap_.classOf(oop);
  if (type.kind == ClassKind::Mirror) return heap_.decode(oop)->vmPointer<Class>()->javaName() + ".class";
  return "a " + type.javaName();
}

std::string Listing::describeTarget(const Relocation& relocation) const {
  if (relocation.target != Relocation::Target::Stub) return describeOop(relocation.value);
  const uint8_t* target = code_.targetOf(relocation);
  const auto& stubs = static_cast<const StubBlob&>(*cache_.findBlob(target));
  const auto symbol = std::ranges::find(stubs.symbols(), stubs.offsetOf(target), &StubSymbol::offset);
  return symbol != stubs.symbols().end() ? symbol->name : std::string(stubs.name());
}

std::string Listing::describeSite(const Site& site, std::string_view prefix, bool withValues) const {
  const DebugInfo info = code_.debugInfo();
  std::string text{prefix};
  if (site.trap != 0) {
    const Trap trap = Trap::unpack(site.trap);
    text += fmt::format("trap {}, {}", nameOf(trap.reason),
                        trap.action == DeoptAction::Invalidate ? "invalidate" : "interpret");
  } else {
    std::vector<Location> references;
    info.forEachReference(site, [&](Location location) { references.push_back(location); });
    text += "oop map " + describeLocations(references);
  }
  if (site.landingPad != 0) text += fmt::format(", landing pad +{:#x}", site.landingPad);
  std::vector<ScopeValues> values = withValues ? info.values(site) : std::vector<ScopeValues>{};
  for (ScopeId id = site.scope; id != ScopeId::None; id = info.scope(id).caller) {
    text += fmt::format("\n{}{} {}", prefix, id == site.scope ? "at" : "in", describeScope(info.scope(id)));
    if (!withValues) continue;
    text += fmt::format(": locals {} stack {}", describeLocations(values.back().locals),
                        describeLocations(values.back().stack));
    values.pop_back();
  }
  if (withValues) {
    for (size_t index = 0; const EliminatedObject& object : info.objects(site)) {
      text += fmt::format("\n{}object#{}: {}", prefix, index++, object.type->javaName());
      for (const ObjectPart& part : object.parts)
        text += fmt::format(" +{}={}", part.offset, describeLocation(part.value));
    }
  }
  return text + '\n';
}

std::string Listing::contents() const {
  std::string text = title() + listSections(code_);
  for (size_t i = 0; i < code_.oops().size(); ++i) text += fmt::format("  oop#{}: {}\n", i, describeOop(i));
  for (const Metadata metadata : code_.metadata())
    text += fmt::format("  metadata: {}\n", describeMetadata(metadata));
  code_.forEachRelocation(cache_.start(), [&](const Relocation& relocation) {
    text += fmt::format("  relocation +{:#x}: {}\n", relocation.offset, describeTarget(relocation));
  });
  code_.debugInfo().forEachDependency([&](const Dependency& dependency) {
    text += fmt::format("  dependency: {}\n", describeDependency(dependency));
  });
  code_.debugInfo().forEachSite([&](const Site& site) {
    text += fmt::format("  site +{:#x}:\n{}", site.pc, describeSite(site, "    ", true));
  });
  return text;
}

// Absolute addresses have no relocations, so they are recognized by their values.
std::string Listing::nameOperandsOf(const std::string& instruction) const {
  constexpr int kHexadecimal = 16;
  for (size_t at = instruction.find("0x"); at != std::string::npos; at = instruction.find("0x", at + 1)) {
    const uintptr_t value = std::strtoull(&instruction[at], nullptr, kHexadecimal);
    if (const auto name = names_.find(value); name != names_.end()) return name->second;
    const uintptr_t offset = value - reinterpret_cast<uintptr_t>(code_.entry());
    if (offset < code_.instructions().size()) return fmt::format("+{:#x}", offset);
  }
  return {};
}

std::string Listing::assembly(const Disassembler& disassembler) const {
  std::map<uint32_t, std::string> targets;
  code_.forEachRelocation(cache_.start(), [&](const Relocation& relocation) {
    targets[relocation.offset] = describeTarget(relocation);
  });
  std::multimap<uint32_t, std::string_view> labels{
      {0, "entry"}, {code_.section(Section::Code).size(), "slow paths and constants"}};
  code_.debugInfo().forEachSite([&](const Site& site) {
    if (site.landingPad != 0 && !labels.contains(site.landingPad))
      labels.emplace(site.landingPad, "landing pad");
  });

  std::string text = title();
  const Bytes bytes = code_.instructions();
  const std::string indent = std::string(36, ' ') + "; ";
  for (uint32_t offset = 0; offset < bytes.size();) {
    if (const auto label = labels.find(offset); label != labels.end())
      text += fmt::format(" [{}]\n", label->second);
    const void* address = code_.entry() + offset;
    const auto [length, instruction] = disassembler.decode(bytes.subspan(offset), address);
    const auto target = targets.lower_bound(offset);
    const std::string name = target != targets.end() && target->first < offset + length
                                 ? target->second
                                 : nameOperandsOf(instruction);
    text += fmt::format("  {} +{:<#7x} {}\n", address, offset,
                        name.empty() ? instruction : fmt::format("{:44} ; {}", instruction, name));
    offset += length;
    if (const std::optional site = code_.debugInfo().siteAt(offset))
      text += describeSite(*site, indent, false);
  }
  return text;
}

}  // namespace demi
