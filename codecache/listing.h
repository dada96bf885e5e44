#pragma once

#include <string>
#include <unordered_map>

#include "codecache/nmethod.h"

namespace demi {

struct HeapAccess;
class CodeCache;
class Disassembler;

// What is known of some addresses, beyond what an nmethod itself mentions.
using AddressNames = std::unordered_map<uintptr_t, std::string>;

// One nmethod, as text for people. No pause may overlap its use.
class Listing {
 public:
  Listing(const CodeCache& cache, const HeapAccess& heap, NMethod& code, AddressNames names);

  // For -XX:+PrintNMethods: its sections, and all that they hold but the instructions.
  std::string contents() const;
  // For -XX:+PrintAssembly.
  std::string assembly(const Disassembler& disassembler) const;

 private:
  std::string title() const;
  std::string describeOop(size_t index) const;
  std::string describeTarget(const Relocation& relocation) const;
  std::string describeSite(const Site& site, std::string_view prefix, bool withValues) const;
  std::string nameOperandsOf(const std::string& instruction) const;

  const CodeCache& cache_;
  const HeapAccess& heap_;
  NMethod& code_;
  AddressNames names_;
};

// For -XX:+PrintNMethods: its sections and routines.
std::string listStubs(const StubBlob& stubs);

}  // namespace demi
