// Running a program as `java` does, which differs from a call in what becomes of an exception.
#include "runtime/api/hosted_vm.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/strings.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

Method& mainMethodOf(JavaThread& thread, Class& type) {
  linkClass(thread, type);
  Method* main = lookUpMethod(type, jdk::kMainMethod.name, jdk::kMainMethod.descriptor);
  if (main == nullptr || !main->isStatic() || !main->access.isPublic()) {
    refuse(type.javaName() + " has no public static void main(String[])");
  }
  return *main;
}

Handle newMainArguments(JavaThread& thread, const char* const* arguments, size_t count) {
  if (count > Array::kMaxLength) refuse("There are too many arguments");
  if (count != 0) required(arguments, "arguments");
  const Handle array = newObjectArray(thread, thread.vm.jdk()[jdk::kString], static_cast<int32_t>(count));
  for (size_t i = 0; i < count; ++i)
    array.setElement(i, newStringFromUtf8(thread, &required(arguments[i], "An argument")));
  return array;
}

}  // namespace
}  // namespace demi

demi_error* demi_run_main(demi_vm* vm, demi_ref type, const char* const* arguments, size_t count,
                          bool* returned) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(returned, "returned");
    Class& mainClass = vm->classOf(thread, type);
    Method& main = mainMethodOf(thread, mainClass);
    const Handle array = newMainArguments(thread, arguments, count);
    const bool completed = completes(thread, [&] {
      initializeClass(thread, mainClass);
      call(thread, main, array);
    });
    reportUncaught(thread);
    thread.poll();
    *returned = completed;
  });
}
