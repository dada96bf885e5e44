#pragma once

#include <unistd.h>

#include "core/base/mutex.h"
#include "core/model/class.h"
#include "runtime/objects/strings.h"
#include "runtime/options/java_home.h"
#include "runtime/options/vm_config.h"
#include "runtime/vm/whole_vm.h"

namespace demi::test {

// Only a child process makes one, since a VM does not survive a fork. It ends without destroying it.
struct BootedVm {
  static VmConfig config() {
    VmConfig config;
    chooseJdk(config);
    config.flags.UseCompiler = false;
    config.flags.MaxHeapSize = 64 * kMB;
    return config;
  }

  WholeVm vm{config()};
  JavaThread& thread = vm.boot();
  Handle text = newString(thread, "text");
  Class& type = text.type();
  Method& length = *type.findMethod("length", "()I");
  Mutex mutex;
};

inline void inBootedVm(FunctionRef<void(BootedVm&)> action) {
  BootedVm booted;
  action(booted);
  _exit(0);
}

}  // namespace demi::test
