#include "runtime/jni/process.h"

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <deque>
#include <map>

#include "core/base/process_locks.h"
#include "runtime/jni/functions.h"
#include "runtime/jni/jni_state.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

struct LibraryClaim {
  const JniVm* owner;  // null if it has only been left open
  bool isStatic;
};

struct JniProcess {
  std::deque<JniVm> vms;
  std::vector<JniVm*> open;
  std::map<void*, LibraryClaim> libraries;
  std::vector<std::unique_ptr<JniVm::Owned>> retired;
};

// Never destroyed, since threads and VMs may outlive the process's static objects.
JniProcess& jniProcess() {
  static JniProcess& process = *new JniProcess;
  return process;
}

}  // namespace

const JNINativeInterface_& jniFunctions() {
  static const JniTable kTable = [] {
    JniTable table{};
    for (const auto add :
         {addCallFunctions, addClassFunctions, addObjectFunctions, addStringFunctions, addArrayFunctions}) {
      add(table);
    }
    return table;
  }();
  return kTable;
}

JniState::JniState() = default;

JniState::~JniState() {
  JniVm* vm = javaVm.get();
  if (vm == nullptr) return;
  vm->close();
  std::vector<void*> libraries;
  {
    const Lock lock(mutexOf(SharedTable::Jni));
    for (auto& [library, claim] : jniProcess().libraries) {
      if (claim.owner != vm) continue;
      if (leavesLibrariesOpen && !claim.isStatic) {
        claim.owner = nullptr;
      } else {
        libraries.push_back(library);
      }
    }
  }
  std::ranges::for_each(libraries, giveUpLibrary);
}

JniVm::JniVm(Vm& vm) : JavaVM{&kJniInvocationFunctions}, vm_(&vm), serial_(vm.threads().serial()) {}

JniVm& JniVm::of(Vm& vm) {
  Published<JniVm*>& javaVm = vm.jni().javaVm;
  JniProcess& process = jniProcess();
  const Lock lock(mutexOf(SharedTable::Jni));
  if (javaVm.get() == nullptr) {
    javaVm.set(process.open.emplace_back(&process.vms.emplace_back(vm)));
  }
  return *javaVm.get();
}

JniVm& JniVm::forJdkLibraries(Vm& vm) {
  std::unique_ptr<JniVm>& javaVm = vm.jni().javaVmOfJdkLibraries;
  const Lock lock(mutexOf(SharedTable::Jni));
  if (!javaVm) javaVm = std::make_unique<JniVm>(vm);
  return *javaVm;
}

std::vector<JavaVM*> JniVm::alive() {
  std::vector<JavaVM*> vms;
  const Lock lock(mutexOf(SharedTable::Jni));
  for (JniVm* vm : jniProcess().open) {
    if (isInheritedVm(vm->serial_)) continue;
    const JavaThread* caller = attachedThread(vm->serial_);
    vms.insert(caller != nullptr && caller->isInUse() ? vms.begin() : vms.end(), vm);
  }
  return vms;
}

jint JniVm::use(jint otherwise, FunctionRef<jint(Vm&)> action) {
  ++users_;
  Vm* vm = vm_;
  const jint result = vm == nullptr || isInheritedVm(serial_) ? otherwise : action(*vm);
  --users_;
  return result;
}

void JniVm::close() {
  vm_ = nullptr;
  while (users_ != 0) sched_yield();
  const Lock lock(mutexOf(SharedTable::Jni));
  std::erase(jniProcess().open, this);
}

void retireVm(std::unique_ptr<JniVm::Owned> owned) {
  Vm& vm = *owned->vm;
  vm.jni().leavesLibrariesOpen = true;
  if (vm.safepoints().awaitLastUser() && !vm.threads().hasAttachments()) return;
  const Lock lock(mutexOf(SharedTable::Jni));
  jniProcess().retired.push_back(std::move(owned));
}

void freeRetiredVms() {
  std::vector<std::unique_ptr<JniVm::Owned>> unused;
  const Lock lock(mutexOf(SharedTable::Jni));
  for (auto& owned : jniProcess().retired) {
    ThreadRegistry& threads = owned->vm->threads();
    if (!isInheritedVm(threads.serial()) && !threads.hasThreadsInUse()) unused.push_back(std::move(owned));
  }
  std::erase(jniProcess().retired, nullptr);
}

bool claimLibrary(Vm& vm, void* library, bool isStatic) {
  const JniVm& owner = JniVm::of(vm);
  const Lock lock(mutexOf(SharedTable::Jni));
  return jniProcess().libraries.try_emplace(library, &owner, isStatic).second;
}

// Closing comes first, so that the next VM finds the library's globals fresh.
void giveUpLibrary(void* library) {
  JniProcess& process = jniProcess();
  const bool isStatic = [&] {
    const Lock lock(mutexOf(SharedTable::Jni));
    return process.libraries.at(library).isStatic;
  }();
  if (!isStatic) dlclose(library);
  const Lock lock(mutexOf(SharedTable::Jni));
  process.libraries.erase(library);
}

bool giveUpIfLeftOpen(void* library) {
  {
    const Lock lock(mutexOf(SharedTable::Jni));
    const auto found = jniProcess().libraries.find(library);
    if (found == jniProcess().libraries.end() || found->second.owner != nullptr) return false;
    jniProcess().libraries.erase(found);
  }
  dlclose(library);
  return true;
}

}  // namespace demi
