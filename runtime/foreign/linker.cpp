// The natives behind java.lang.foreign.Linker, which make and free what the JDK calls stubs.
#include <algorithm>
#include <memory>

#include "core/base/quota.h"
#include "core/model/class.h"
#include "runtime/foreign/downcall.h"
#include "runtime/foreign/downcall_linker.h"
#include "runtime/foreign/upcall.h"
#include "runtime/jdk/foreign.h"
#include "runtime/jni/jdk_libraries.h"
#include "runtime/natives/internal/foreign_state.h"
#include "runtime/natives/native.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

// To Vm::nativeMemory, for either kind of stub. One with the most arguments takes about this much.
constexpr size_t kStubCharge = 768;

// The restricted methods have asked already. This holds for any other way here.
void requireLinkerGrant(JavaThread& thread) {
  if (!thread.vm.config().grants.nativeLibraries) throwWithoutLibraryGrant(thread, "Linker");
}

JavaType javaTypeOfMirror(const Handle& mirror) {
  const Class& type = classOfMirror(mirror);
  return type.isPrimitive() ? type.elementType : JavaType::Reference;
}

// A critical function is called as any other is, unless it is given the address of an object.
int64_t makeDowncallStub(JavaThread& thread, const Handle& methodType, const Handle& /*abi*/,
                         const Handle& arguments, const Handle& results, bool /*hasReturnBuffer*/,
                         int32_t captures, bool /*isNotCritical*/) {
  requireLinkerGrant(thread);
  const Handle parameters = getField(methodType, jdk::kMethodTypeParameters);
  std::vector<JavaType> types;
  types.reserve(parameters.length());
  for (int32_t i = 0; i < parameters.length(); ++i) types.push_back(javaTypeOfMirror(parameters.element(i)));
  const JavaType resultType = javaTypeOfMirror(getField(methodType, jdk::kMethodTypeResult));
  auto plan =
      std::make_unique<DowncallPlan>(DowncallPlan{.arguments = argumentPlacesOf(thread, arguments),
                                                  .results = resultPlacesOf(thread, results),
                                                  .capturesErrno = (captures & jdk::kCapturesErrno) != 0});
  prepareDowncallLinker(thread, types, resultType);
  if (plan->isPlain(types, resultType)) return DowncallPlan::kPlain;

  if (const CPlace last = std::ranges::max(plan->arguments); last >= CPlace::FirstOnStack)
    plan->stackWords =
        alignUp<size_t>(std::to_underlying(last) - std::to_underlying(CPlace::FirstOnStack) + 1, 2);
  Charge charge(thread, thread.vm.nativeMemory(), kStubCharge);
  if (!charge.isGranted()) throwNativeMemoryLimit(thread);
  const HostResources::Release release = [](void* made, size_t /*size*/) {
    delete static_cast<DowncallPlan*>(made);
  };
  const int64_t address =
      thread.vm.hostResources().adopt(plan.release(), {.release = release, .charge = kStubCharge});
  charge.keep();
  return address;
}

bool freeDowncallStub(JavaThread& thread, int64_t address) {
  if (address != DowncallPlan::kPlain) thread.vm.hostResources().release(address);
  return true;
}

// An upcall may close its own arena, so one that is freed is kept until no call is in it.
void releaseFreedUpcalls(Vm& vm) {
  ForeignState& state = vm.foreignState();
  const NoSafepointLock lock(state.mutex);
  std::erase_if(state.freedUpcalls, [&](const std::shared_ptr<void>& upcall) {
    if (!static_cast<Upcall*>(upcall.get())->tryToRelease()) return false;
    vm.nativeMemory().refund(kStubCharge);
    return true;
  });
}

// Returns 0 if there is no trampoline for it.
int64_t openUpcall(ForeignState& state, const std::shared_ptr<Upcall>& upcall, const Handle& target) {
  const NoSafepointLock lock(state.mutex);
  const int64_t address = state.hasEndedUpcalls ? 0 : upcall->open(target);
  if (address != 0) state.upcalls.emplace(address, upcall);
  return address;
}

int64_t makeUpcallStub(JavaThread& thread, const Handle& target, const Handle& /*abi*/, const Handle& places,
                       bool /*hasReturnBuffer*/, int64_t /*returnBufferSize*/) {
  requireLinkerGrant(thread);
  releaseFreedUpcalls(thread.vm);
  Charge charge(thread, thread.vm.nativeMemory(), kStubCharge);
  if (!charge.isGranted()) throwNativeMemoryLimit(thread);
  const auto upcall =
      std::make_shared<Upcall>(thread, argumentPlacesOf(thread, getField(places, jdk::kCallRegsArguments)),
                               resultPlacesOf(thread, getField(places, jdk::kCallRegsResults)));
  const int64_t address = openUpcall(thread.vm.foreignState(), upcall, target);
  if (address == 0) {
    // A VM that is ending has no lack of memory to report.
    thread.poll();
    throwOutOfMemory(thread, "The system has no memory for an upcall stub");
  }
  charge.keep();
  return address;
}

bool freeUpcallStub(JavaThread& thread, int64_t address) {
  ForeignState& state = thread.vm.foreignState();
  {
    const NoSafepointLock lock(state.mutex);
    const auto found = state.upcalls.find(address);
    if (found == state.upcalls.end()) return state.hasEndedUpcalls;
    static_cast<Upcall*>(state.freedUpcalls.emplace_back(found->second).get())->close();
    state.upcalls.erase(found);
  }
  releaseFreedUpcalls(thread.vm);
  return true;
}

}  // namespace

DEMI_NATIVES(ForeignLinker, "jdk/internal/vm/ForeignLinkerSupport") = {
    {"isSupported0", "()Z", kReturn<true>, jdk::kSince21},
};

DEMI_NATIVES(Downcalls, "jdk/internal/foreign/abi/NativeEntryPoint") = {
    {"registerNatives", "()V", kDoNothing, jdk::kSince21},
    {"makeDowncallStub",
     "(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;"
     "[Ljdk/internal/foreign/abi/VMStorage;[Ljdk/internal/foreign/abi/VMStorage;ZIZ)J",
     kNative<makeDowncallStub>, jdk::kSince21},
    {"freeDowncallStub0", "(J)Z", kNative<freeDowncallStub>, jdk::kSince21},
};

DEMI_NATIVES(UpcallLinker, "jdk/internal/foreign/abi/UpcallLinker") = {
    {"registerNatives", "()V", kDoNothing, jdk::kSince21},
    {"makeUpcallStub",
     "(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;"
     "Ljdk/internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J",
     kNative<makeUpcallStub>, jdk::kSince21},
};

DEMI_NATIVES(UpcallStubs, "jdk/internal/foreign/abi/UpcallStubs") = {
    {"registerNatives", "()V", kDoNothing, jdk::kSince21},
    {"freeUpcallStub0", "(J)Z", kNative<freeUpcallStub>, jdk::kSince21},
};

}  // namespace demi
