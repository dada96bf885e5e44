#pragma once

#include "core/base/mutex.h"

namespace demi {

// The few tables that all VMs of a process share. One who holds the lock of one may take only those after it.
enum class SharedTable : uint8_t {
  Jni,
  BootSnapshots,
  LibraryCopies,
  FileMappings,
  Trampolines,
  Account,
  SideStacks,
  StandardNumbers
};

// A fork waits until no other thread holds any of these, so a child that makes a VM finds them whole and
// free.
Mutex& mutexOf(SharedTable table);

}  // namespace demi
