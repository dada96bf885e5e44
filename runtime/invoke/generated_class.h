#pragma once

#include <string>
#include <vector>

#include "core/classfile/class_writer.h"
#include "core/model/class.h"
#include "core/model/handle.h"
#include "runtime/jdk/rows.h"

namespace demi {

class JavaThread;

// A hidden class that the VM writes. It is neither verified nor checked for access, so whoever generates it
// answers for both. The classes and members that it mentions are resolved from the start: that saves asking a
// class loader for them, and leaves a compiler no unresolved site.
class GeneratedClass : Pinned {
 public:
  // The static method that a call site is linked to. No class file may use the name, and reflection omits it.
  static constexpr std::string_view kLinkName = "<link>";
  static constexpr uint16_t kLinkAccess =
      AccessFlags::kPrivate | AccessFlags::kStatic | AccessFlags::kSynthetic;

  // A name has a greatest length. With the first of these, passing it throws BadClassFile.
  enum class Naming : uint8_t { AfterHost, AfterHostIfItFits };

  // It is named after `host`, and shares its loader, package and protection domain. It is unloaded with it.
  GeneratedClass(JavaThread& thread, Class& host, std::string_view suffix, Naming naming = Naming::AfterHost);

  JavaThread& thread() const { return thread_; }
  std::string_view name() const { return name_; }
  ClassWriter& writer() { return writer_; }

  // A class that is mentioned is the host, the JDK's, or one that the host's loader has been asked for.
  uint16_t constantFor(Class& type);
  uint16_t constantFor(Field& field, Class& named);
  uint16_t constantFor(Method& method, Class& named);

  // Defines, links and initializes the class, in the host's nest if asked.
  Class& define(bool isNestmate = false);
  // The same for a class that is unloaded as soon as nothing leads to the mirror, which this returns.
  Handle defineApart();

 private:
  Handle defineIn(ClassGroup* group, Class* nestHost);

  struct Binding {
    uint16_t index;
    void* target;
  };

  uint16_t bind(uint16_t index, void* target);

  JavaThread& thread_;
  Class& host_;
  std::string name_;
  ClassWriter writer_;
  std::vector<Binding> bindings_;
};

// The code of one method of a GeneratedClass.
class GeneratedCode : public CodeBuilder {
 public:
  explicit GeneratedCode(GeneratedClass& owner) : CodeBuilder(owner.writer().pool()), owner_(owner) {}

  JavaThread& thread() const { return owner_.thread(); }

  // Pushes the parameters of `descriptor`, of which the first is in local 0.
  void loadParameters(std::string_view descriptor);
  void pushLong(int64_t value) { loadConstant(owner_.writer().pool().longConstant(value)); }
  void useClass(Bytecode bytecode, Class& type) { emit(bytecode, owner_.constantFor(type)); }
  void call(Bytecode bytecode, Method& method, Class& named) {
    emit(bytecode, owner_.constantFor(method, named));
  }
  // Chooses the instruction that suits this method of the JDK.
  void callJdk(jdk::MethodRow row);
  // Pushes a new, uninitialized instance of a class of the JDK twice.
  void newJdk(jdk::ClassRow row);

  // Does nothing to a reference.
  void box(JavaType type);
  // Converts the top operand by a cast, boxing, unboxing or widening, or drops it if `to` is void. A
  // primitive's box must be a `to`, and a primitive or a box must widen to a primitive `to`.
  void convert(Class& from, Class& to);

 private:
  void widen(JavaType from, JavaType to);
  void unbox(Class& from, JavaType to);

  GeneratedClass& owner_;
};

}  // namespace demi
