#pragma once

#include <string>

#include "core/classfile/access_flags.h"
#include "core/classfile/code.h"
#include "core/classfile/descriptor.h"
#include "core/model/object.h"
#include "core/model/published.h"

namespace demi {

struct Class;
struct Method;
class ForeignFunction;
class MethodProfile;
class NMethod;
struct TieringState;

// What one invokedynamic instruction, or one call of a signature-polymorphic method, was linked to.
struct DynamicLink {
  // As wide as leaves no padding, whose stale bytes the check of a snapshot could take for a pointer.
  enum class Kind : uint32_t {
    // Calls the static `target`, whose class is initialized, with the site's arguments and then the appendix.
    Direct,
    // Calls, with the same arguments, the method of the first one's form.vmentry, a MemberName.
    InvokeBasic,
    // The last argument is a MemberName: it is dropped, and its method is called in the manner named.
    LinkToStatic,
    LinkToSpecial,
    LinkToVirtual,
    LinkToInterface,
  };

  Kind kind = Kind::Direct;
  uint32_t bci = 0;
  Method* target = nullptr;
  const Ref* appendix = nullptr;      // among the roots of the caller's group; nullptr if there is none
  const DynamicLink* next = nullptr;  // in the same method
};

// A count of events, and the count at which the tiering policy wants to hear of them.
struct EventCounter {
  Racy<uint32_t> count;
  Racy<uint32_t> notifyAt;

  bool countAndTest() { return count.increment() >= notifyAt.get(); }
};

// The part of a method that is made when it first runs or is compiled. Native methods have one too.
struct MethodBody {
  // Free of jsr and ret, whose subroutines have been inlined. Empty for native and abstract methods.
  Code code;
  // code.maxLocals, and for a synchronized method one more, which holds the object that it locked.
  uint32_t localCount = 0;
  // It might exit a monitor that it did not enter, or end with one held. Only the interpreter checks for
  // that.
  bool hasUnbalancedLocks = false;
  bool wasBoundByHost = false;  // in the VM from whose snapshot this one has started
  // One per argument, the receiver included, and narrowed to Int, Long, Float, Double or Reference.
  std::span<const JavaType> argumentTypes;

  EventCounter invocations;
  EventCounter backEdges;
  Published<MethodProfile*> profile;
  Published<TieringState*> tiering;
  Published<const DynamicLink*> dynamicLinks;
  Published<const Bytes*> lineTable;

  Published<uint32_t*> quickened;               // the interpreter's copy of the code
  Published<const void*> frameMaps;             // the interpreter's oop maps
  Published<const void*> nativeFunction;        // of a native method, or the VM's replacement for this one
  Published<ForeignFunction*> foreignFunction;  // of a native method that the VM does not implement

  enum class Visibility : uint8_t { Unknown, Shown, Hidden };
  Published<Visibility> visibility;  // in stack traces

  // nullptr until the instruction at `bci` has been linked.
  const DynamicLink* dynamicLinkAt(uint32_t bci) const;
};

struct Method {
  static constexpr int32_t kNotDispatched = -1;

  // The entry cell. Compiled code calls this address, with the Method in a register.
  Published<const void*> entry;
  Published<NMethod*> compiled;  // what `entry` leads to, or nullptr when that is the interpreter
  Published<MethodBody*> decoded;
  Class* holder;
  Utf8 nameText;
  Utf8 descriptorText;
  Attributes attributes;
  // The index in the vtable, or in its interface's table. Methods that nothing can override have none.
  int32_t dispatchIndex;
  uint32_t signatureHash;
  AccessFlags access;
  uint16_t argumentSlots;  // the receiver included
  JavaType resultType;
  // Set, under the hierarchy's lock, before the first class that overrides it is published.
  Published<bool> isOverridden;
  // A snapshot has code for it, which its next call is to install.
  Published<bool> awaitsSavedCode;
  // An abstract stand-in that an itable holds where selection fails with an error other than "abstract".
  enum class Failure : uint8_t { None, ConflictingDefaults, NotPublic } failure;

  std::string_view name() const { return nameText.view(); }
  std::string_view descriptor() const { return descriptorText.view(); }
  bool isStatic() const { return access.isStatic(); }
  bool isConstructor() const { return name() == "<init>"; }
  bool isClassInitializer() const { return name() == "<clinit>"; }
  bool hasBytecode() const { return !access.hasAny(AccessFlags::kNative | AccessFlags::kAbstract); }

  bool mayHaveCode() const { return compiled.get() != nullptr || awaitsSavedCode.get(); }

  // Decodes on first use. Needs a linked holder. A compiler thread may call it too.
  MethodBody& body() {
    MethodBody* body = decoded.get();
    return body != nullptr ? *body : decode();
  }

  // Made when a line is first asked for, which for most methods is never.
  Bytes lineTable();
  // -1 if unknown, and -2 for a native method.
  int32_t lineNumber(uint32_t bci);
  // Whether it carries one of the JDK's internal annotations, which count in the JDK's own classes only.
  bool hasJdkAnnotation(std::string_view annotation) const;
  // "java.lang.String::length", as PrintCompilation has it.
  std::string qualifiedName() const;
  // "int java.lang.String.length()", as linkage errors have it.
  std::string sourceName() const;

  static uint32_t hashSignature(std::string_view name, std::string_view descriptor);

 private:
  MethodBody& decode();
};

}  // namespace demi
