#pragma once

#include <array>
#include <optional>

#include "core/classfile/code.h"
#include "core/classfile/constant_pool.h"

namespace demi {

// Where an OutOfMemoryError goes within a method: out of some synchronized blocks, whose handlers only unlock
// and throw it again, and then perhaps to a handler that does more. Finding that allocates and loads nothing.
class ErrorRoute {
 public:
  // What the handler of a synchronized block does to the frame.
  struct Unlocking {
    uint16_t lock;                      // it exits the monitor of the object in this local
    std::optional<uint16_t> exception;  // and may have stored the exception in this one
  };

  ErrorRoute(const Code& code, const ConstantPool& pool, uint32_t bci);

  std::span<const Unlocking> unlockings() const { return std::span(unlockings_).first(count_); }
  // Its bci. Nothing if the error leaves the method.
  std::optional<uint32_t> handler() const { return handler_; }

 private:
  // Any further block's handler counts as one that does more.
  std::array<Unlocking, 8> unlockings_{};
  size_t count_ = 0;
  std::optional<uint32_t> handler_;
};

}  // namespace demi
