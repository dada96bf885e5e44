#pragma once

#include <string>
#include <string_view>

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {

// Capstone, for the CPU that this runs on. The library is large, so it is opened only when one of these is
// made.
class Disassembler : Pinned {
 public:
  struct Decoded {
    uint32_t length;
    std::string text;
  };

  // Throws std::runtime_error, which says what to install.
  Disassembler();
  ~Disassembler();

  // The first instruction of `bytes`, which lie at `address`. What is no instruction is shown as data.
  Decoded decode(Bytes bytes, const void* address) const;

  // Of a register in debug info.
  static std::string registerName(uint32_t index);

 private:
  template <class Function>
  Function* find(const char* name) const;

  void* library_;
  size_t handle_ = 0;
};

}  // namespace demi
