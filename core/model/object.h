#pragma once

#include <cstddef>
#include <cstdint>

namespace demi {

// A reference as it is stored in a field, a frame or a root, where the collector updates it: an offset from
// the heap's base in units of 8 bytes. C++ code keeps one in a Handle or, between safepoints, in a BareRef.
enum class Ref : uint32_t { Null = 0 };
// One in a snapshot. It holds in the pause that saves it, and in a VM that starts from it until the first
// collection. Restoring checks that it has taken them all before that.
using SavedRef = Ref;

inline constexpr uint32_t kObjectAlignmentShift = 3;
inline constexpr uint32_t kObjectAlignment = 1U << kObjectAlignmentShift;

// A class's index in the class table. 0 is no class.
enum class ClassId : uint32_t { None = 0 };

// The start of every object. Its two words change independently, each by compare-and-swap.
//   classWord: class id (24) | collector (2) | age (4) | lock (2)
//   hashWord:  collector (1) | identity hash (31), 0 until it is asked for
struct Object {
  static constexpr uint32_t kLockMask = 0b11;
  static constexpr uint32_t kUnlocked = 0b00;
  static constexpr uint32_t kLocked = 0b01;     // the owner has it on its lock stack
  static constexpr uint32_t kContended = 0b10;  // locked, and the owner must wake a thread on exit
  static constexpr uint32_t kAgeShift = 2;
  static constexpr uint32_t kMaxAge = 15;
  static constexpr uint32_t kCollectorMask = 0b1100'0000;
  static constexpr uint32_t kClassIdShift = 8;
  static constexpr uint32_t kMaxClassId = (1U << 24) - 1;
  static constexpr uint32_t kHashMask = 0x7fff'ffff;

  static constexpr uint32_t kClassWordOffset = 0;
  static constexpr uint32_t kHashWordOffset = 4;
  static constexpr uint32_t kHeaderSize = 8;
  // Class, ClassLoader and MemberName objects point to the VM's own data from a hidden field.
  static constexpr uint32_t kVmPointerOffset = 8;

  uint32_t classWord;
  uint32_t hashWord;

  static constexpr uint32_t newClassWord(ClassId id) { return static_cast<uint32_t>(id) << kClassIdShift; }

  // Another thread may be locking the object meanwhile.
  ClassId classId() const { return ClassId{__atomic_load_n(&classWord, __ATOMIC_RELAXED) >> kClassIdShift}; }
  uint32_t age() const { return (classWord >> kAgeShift) & kMaxAge; }

  template <class T>
  T* at(size_t offset) {
    return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(this) + offset);
  }
  template <class T>
  T* vmPointer() {
    return *at<T*>(kVmPointerOffset);
  }
};

struct Array : Object {
  static constexpr uint32_t kLengthOffset = 8;
  static constexpr uint32_t kDataOffset = 16;
  static constexpr int32_t kMaxLength = INT32_MAX - 2;

  int32_t length;

  template <class T>
  T* data() {
    return at<T>(kDataOffset);
  }
  static constexpr size_t sizeFor(size_t length, uint32_t elementShift) {
    return (kDataOffset + (length << elementShift) + kObjectAlignment - 1) & ~size_t{kObjectAlignment - 1};
  }
};

}  // namespace demi
