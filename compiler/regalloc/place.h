#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

// Registers, and the other places where a value can be.
namespace demi::lir {

enum class Bank : uint8_t { General, Floating };

enum class MachineType : uint8_t {
  Int32,
  Int64,
  Float32,
  Float64,
  Vector,  // never alive at a call or a safepoint
  Reference,
  Decoded,  // the address of an object, which only a poll may find alive
};

constexpr bool isFloating(MachineType type) {
  return type == MachineType::Float32 || type == MachineType::Float64;
}
constexpr bool is64Bit(MachineType type) {
  return type == MachineType::Int64 || type == MachineType::Float64 || type == MachineType::Decoded;
}
constexpr bool isRoot(MachineType type) { return type >= MachineType::Reference; }
constexpr Bank bankOf(MachineType type) {
  return isFloating(type) || type == MachineType::Vector ? Bank::Floating : Bank::General;
}

// General registers have the CPU's own numbers, and floating-point ones follow from kBankSize.
enum class Reg : uint8_t { None = 0xff };

inline constexpr uint32_t kBankSize = 32;
inline constexpr uint32_t kRegisterCount = 2 * kBankSize;

constexpr uint32_t indexOf(Reg reg) { return std::to_underlying(reg); }
constexpr Reg generalRegister(uint32_t number) { return static_cast<Reg>(number); }
constexpr Reg floatingRegister(uint32_t number) { return static_cast<Reg>(kBankSize + number); }
constexpr uint32_t numberOf(Reg reg) { return indexOf(reg) % kBankSize; }
constexpr Bank bankOf(Reg reg) { return indexOf(reg) < kBankSize ? Bank::General : Bank::Floating; }

class RegisterSet {
 public:
  struct Iterator {
    uint64_t bits;

    constexpr Reg operator*() const { return static_cast<Reg>(std::countr_zero(bits)); }
    constexpr void operator++() { bits &= bits - 1; }
    constexpr bool operator==(const Iterator&) const = default;
  };

  constexpr RegisterSet() = default;
  constexpr RegisterSet(std::initializer_list<Reg> registers) {
    for (const Reg reg : registers) add(reg);
  }
  // From `first` to `last`, inclusive.
  static constexpr RegisterSet range(Reg first, Reg last) {
    return RegisterSet((uint64_t{2} << indexOf(last)) - (uint64_t{1} << indexOf(first)));
  }
  static constexpr RegisterSet all() { return RegisterSet(~uint64_t{0}); }
  static constexpr RegisterSet of(Bank bank) {
    return RegisterSet(uint64_t{UINT32_MAX} << (bank == Bank::General ? 0 : kBankSize));
  }

  constexpr bool contains(Reg reg) const { return reg != Reg::None && (bits_ >> indexOf(reg) & 1) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr uint32_t size() const { return std::popcount(bits_); }
  constexpr Reg first() const { return *begin(); }

  constexpr void add(Reg reg) { bits_ |= uint64_t{1} << indexOf(reg); }
  constexpr void remove(Reg reg) { bits_ &= ~(uint64_t{1} << indexOf(reg)); }

  constexpr RegisterSet operator|(RegisterSet other) const { return RegisterSet(bits_ | other.bits_); }
  constexpr RegisterSet operator&(RegisterSet other) const { return RegisterSet(bits_ & other.bits_); }
  constexpr RegisterSet operator-(RegisterSet other) const { return RegisterSet(bits_ & ~other.bits_); }
  constexpr bool operator==(const RegisterSet&) const = default;

  constexpr Iterator begin() const { return {bits_}; }
  static constexpr Iterator end() { return {0}; }

 private:
  constexpr explicit RegisterSet(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

using ValueId = uint32_t;
inline constexpr ValueId kNoValue = UINT32_MAX;

class Place {
 public:
  enum class Kind : uint8_t {
    None,
    Register,
    Spill,      // a word of the frame
    WideSpill,  // room for a vector in the frame
    Incoming,   // an argument that came on the stack
    Outgoing,   // an argument that leaves on the stack
    Constant,   // nowhere: the value can be made afresh
    Home,       // wherever the value will turn out to be kept while it has no register
  };

  constexpr Place() = default;
  constexpr Place(Reg reg) : Place(Kind::Register, indexOf(reg)) {}  // NOLINT(google-explicit-constructor)
  static constexpr Place spill(uint32_t word) { return {Kind::Spill, word}; }
  static constexpr Place wideSpill(uint32_t slot) { return {Kind::WideSpill, slot}; }
  static constexpr Place incoming(uint32_t word) { return {Kind::Incoming, word}; }
  static constexpr Place outgoing(uint32_t word) { return {Kind::Outgoing, word}; }
  static constexpr Place constant(ValueId value) { return {Kind::Constant, value}; }
  static constexpr Place home(ValueId value) { return {Kind::Home, value}; }

  constexpr Kind kind() const { return static_cast<Kind>(key_ & ((1U << kKindBits) - 1)); }
  constexpr uint32_t index() const { return key_ >> kKindBits; }
  constexpr bool is(Kind other) const { return kind() == other; }
  constexpr bool isRegister() const { return is(Kind::Register); }
  constexpr bool isSpill() const { return is(Kind::Spill) || is(Kind::WideSpill); }
  constexpr bool isOnStack() const { return kind() >= Kind::Spill && kind() <= Kind::Outgoing; }
  constexpr Reg reg() const { return isRegister() ? static_cast<Reg>(index()) : Reg::None; }
  // A number that is small for registers and stack words, to index tables with.
  constexpr uint32_t key() const { return key_; }

  constexpr bool operator==(const Place&) const = default;

 private:
  static constexpr uint32_t kKindBits = 3;

  constexpr Place(Kind ofKind, uint32_t at) : key_(at << kKindBits | std::to_underlying(ofKind)) {}

  uint32_t key_ = 0;
};

struct Move {
  Place from;
  Place to;
  MachineType type;
};

}  // namespace demi::lir
