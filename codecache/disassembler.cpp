#include "codecache/disassembler.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace demi {
namespace {

struct InstructionSet {
  cs_arch architecture;
  cs_mode mode;
  uint32_t alignment;
  std::string_view generalPrefix;
  std::string_view floatingPrefix;
  std::array<std::string_view, 8> namedRegisters;
};

#ifdef __x86_64__
constexpr InstructionSet kInstructionSet{
    CS_ARCH_X86, CS_MODE_64, 1, "r", "xmm", {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}};
#else
constexpr InstructionSet kInstructionSet{CS_ARCH_ARM64, CS_MODE_ARM, 4, "x", "d", {}};
#endif

constexpr uint32_t kFirstFloatingRegister = 32;

}  // namespace

template <class Function>
Function* Disassembler::find(const char* name) const {
  return reinterpret_cast<Function*>(dlsym(library_, name));
}

Disassembler::Disassembler()
    : library_(dlopen(fmt::format("libcapstone.so.{}", CS_API_MAJOR).c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (library_ == nullptr) {
    throw std::runtime_error(
        fmt::format("Disassembly needs Capstone (on Debian, libcapstone{}): {}", CS_API_MAJOR, dlerror()));
  }
  if (find<decltype(cs_open)>("cs_open")(kInstructionSet.architecture, kInstructionSet.mode, &handle_) !=
      CS_ERR_OK) {
    dlclose(library_);
    throw std::runtime_error("The installed Capstone was built without this CPU");
  }
}

Disassembler::~Disassembler() {
  find<decltype(cs_close)>("cs_close")(&handle_);
  dlclose(library_);
}

Disassembler::Decoded Disassembler::decode(Bytes bytes, const void* address) const {
  cs_insn* instruction = nullptr;
  if (find<decltype(cs_disasm)>("cs_disasm")(handle_, bytes.data(), bytes.size(),
                                             reinterpret_cast<uintptr_t>(address), 1, &instruction) == 0) {
    Decoded data{.length = kInstructionSet.alignment, .text = ".byte  "};
    for (const uint8_t byte : bytes.first(data.length)) data.text += fmt::format(" {:#04x}", byte);
    return data;
  }
  Decoded decoded{.length = instruction->size,
                  .text = fmt::format("{:7} {}", &instruction->mnemonic[0], &instruction->op_str[0])};
  find<decltype(cs_free)>("cs_free")(instruction, 1);
  return decoded;
}

std::string Disassembler::registerName(uint32_t index) {
  const auto& names = kInstructionSet.namedRegisters;
  if (index < names.size() && !names[index].empty()) return std::string(names[index]);
  if (index < kFirstFloatingRegister) return fmt::format("{}{}", kInstructionSet.generalPrefix, index);
  return fmt::format("{}{}", kInstructionSet.floatingPrefix, index - kFirstFloatingRegister);
}

}  // namespace demi
