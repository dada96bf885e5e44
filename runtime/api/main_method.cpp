// Running a program as `java` does, which differs from a call in what becomes of an exception.
#include "runtime/api/call_scope.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

constexpr std::array kMainMethods{jdk::kMainMethod, jdk::kMainMethodWithoutArguments};

Method& classicMainOf(Class& type) {
  Method* main = lookUpMethod(type, jdk::kMainMethod.name, jdk::kMainMethod.descriptor);
  if (main == nullptr || !main->isStatic() || !main->access.isPublic()) {
    refuse(type.javaName() + " has no public static void main(String[])");
  }
  return *main;
}

// In 21's preview the nearest class wins, and within it a static method, and then one with arguments. Neither
// a superclass's static method counts, nor an interface's default one.
Method* previewMainOf(Class& type) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    for (const bool isStatic : {true, false}) {
      if (isStatic && holder != &type) continue;
      for (const auto& [name, descriptor] : kMainMethods) {
        Method* main = holder->findMethod(name, descriptor);
        if (main != nullptr && main->isStatic() == isStatic &&
            !main->access.hasAny(AccessFlags::kPrivate | AccessFlags::kSynthetic)) {
          return main;
        }
      }
    }
  }
  return nullptr;
}

// JLS 12.1.4 of Java 25: one with arguments wins, wherever it is inherited from.
Method* modernMainOf(Class& type) {
  for (const auto& [name, descriptor] : kMainMethods) {
    Method* main = lookUpMethod(type, name, descriptor);
    if (main != nullptr && !main->access.isPrivate()) return main;
  }
  return nullptr;
}

Method& mainMethodOf(JavaThread& thread, Class& type) {
  linkClass(thread, type);
  const jdk::Version version = thread.vm.jdk().version();
  const bool isPreview = version == jdk::Version::Jdk21 && thread.vm.config().enablesPreview;
  if (version < jdk::Version::Jdk25 && !isPreview) return classicMainOf(type);
  Method* main = isPreview ? previewMainOf(type) : modernMainOf(type);
  if (main == nullptr)
    refuse(type.javaName() + " has no void main(String[]) or void main() that is not private");
  return *main;
}

Method& mainConstructorOf(JavaThread& thread, Class& type) {
  if (!type.isConcrete() && thread.vm.jdk().isAtLeast(jdk::Version::Jdk25))
    refuse(type.javaName() + " is abstract, and its main method is not static");
  Method* constructor = type.findMethod("<init>", "()V");
  if (constructor == nullptr || constructor->access.isPrivate())
    refuse(type.javaName() +
           " needs a constructor without arguments that is not private, since its main method is not static");
  return *constructor;
}

// Without a constructor, the method is static.
void callMain(JavaThread& thread, Method& main, Method* constructor, const Handle& arguments) {
  const bool takesArguments = main.descriptor() == jdk::kMainMethod.descriptor;
  if (constructor == nullptr) {
    takesArguments ? call(thread, main, arguments) : call(thread, main);
    return;
  }
  // Only 21 gets this far with an abstract class.
  if (const Class& type = *constructor->holder; !type.isConcrete())
    throwNew(thread, errors::kInstantiationException, "{}", type.javaName());
  const Handle instance = newInstanceFor(thread, *constructor);
  call(thread, *constructor, instance);
  Method& selected = instance.type().select(main);
  takesArguments ? call(thread, selected, instance, arguments) : call(thread, selected, instance);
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
    Method* constructor = main.isStatic() ? nullptr : &mainConstructorOf(thread, mainClass);
    const Handle array = newMainArguments(thread, arguments, count);
    std::optional<ContextLoaderScope> context;
    if (ContextLoaderScope::isNeededFor(mainClass)) context.emplace(thread, mainClass);
    const bool completed = completes(thread, [&] {
      initializeClass(thread, mainClass);
      callMain(thread, main, constructor, array);
    });
    if (thread.hostCall->isDisturbed()) throw PendingException{};
    thread.vm.noteEndOfMain(completed);
    reportUncaught(thread);
    thread.poll();
    *returned = completed;
  });
}
