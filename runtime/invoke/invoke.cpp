// Dynamic linking has two paths.
//
// The general one is the JDK's: the VM resolves a site's constants and calls up into MethodHandleNatives,
// which answers with a static method and an extra last argument for it, the appendix. That method is the
// bytecode of a LambdaForm, and comes down to the linkers (linkers.h), which call what a MemberName holds.
//
// That path loads some hundred classes before it links its first site. So what javac emits for lambdas,
// concatenation, records and switches takes a shortcut (shortcuts.h): the VM checks the site as the bootstrap
// method would, and writes a small class that does the work in plain bytecode.
#include "runtime/invoke/invoke.h"

#include "core/classfile/class_file.h"
#include "core/classfile/specified_names.h"
#include "runtime/invoke/accessor_handles.h"
#include "runtime/invoke/dynamic_resolution.h"
#include "runtime/invoke/linkers.h"
#include "runtime/invoke/member_name.h"
#include "runtime/invoke/shortcuts.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

Handle newObjects(JavaThread& thread, jdk::ClassRow element, size_t length) {
  return newObjectArray(thread, thread.vm.jdk()[element], static_cast<int32_t>(length));
}

void checkMethodTag(JavaThread& thread, const Class& caller, uint16_t index, const Class& named) {
  const auto [kind, memberIndex] = caller.pool.methodHandle(index);
  const bool saysInterface = caller.pool.tag(memberIndex) == ConstantTag::InterfaceMethod;
  if (isFieldKind(kind) || saysInterface == named.isInterface()) return;
  const auto tagName = [](bool isInterface) { return isInterface ? "InterfaceMethodRef" : "MethodRef"; };
  const auto [name, descriptor] = caller.pool.member(memberIndex);
  throwNew(
      thread, errors::kIncompatibleClassChange,
      "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is CONSTANT_{} "
      "and should be CONSTANT_{}",
      named.name, sourceMethodOf("", name, descriptor), index, tagName(saysInterface),
      tagName(!saysInterface));
}

Handle methodHandleAt(JavaThread& thread, Class& caller, uint16_t index) {
  const auto [kind, memberIndex] = caller.pool.methodHandle(index);
  const auto [name, descriptor] = caller.pool.member(memberIndex);
  Class& named = resolveClass(thread, caller, caller.pool.memberClassIndex(memberIndex));
  checkMethodTag(thread, caller, index, named);
  // Linking here first makes a failure read as it would for the instruction that the handle stands for. The
  // member comes before the classes in its descriptor (JVMS 5.4.3.5).
  Handle type;
  if (isFieldKind(kind)) {
    linkField(thread, nullptr, named, name, descriptor);
    type = mirrorOf(thread, resolveType(thread, caller, descriptor));
  } else {
    if (!named.isArray()) linkMethodAs(thread, kind, &caller, named, name, descriptor);
    type = methodTypeOf(thread, caller, descriptor);
  }
  return call(thread, jdk::kLinkMethodHandleConstant, mirrorOf(thread, caller),
              int32_t{std::to_underlying(kind)}, mirrorOf(thread, named), internString(thread, name), type);
}

Handle loadableAt(JavaThread& thread, Class& caller, uint16_t index) {
  const ConstantPool& pool = caller.pool;
  switch (pool.tag(index)) {
    case ConstantTag::Integer: return box(thread, JavaType::Int, Slot::of(pool.bits32(index)));
    case ConstantTag::Float: return box(thread, JavaType::Float, Slot::of(pool.bits32(index)));
    case ConstantTag::Long: return box(thread, JavaType::Long, Slot::of(pool.bits64(index)));
    case ConstantTag::Double: return box(thread, JavaType::Double, Slot::of(pool.bits64(index)));
    case ConstantTag::Class: return mirrorOf(thread, resolveClass(thread, caller, index));
    default: return {thread, *resolveObject(thread, caller, index)};
  }
}

Handle staticArgumentsOf(JavaThread& thread, const BootstrapSite& site) {
  if (site.arguments.empty()) return {};
  const Handle arguments = newObjects(thread, jdk::kObject, site.arguments.size());
  for (size_t i = 0; i < site.arguments.size(); ++i) {
    arguments.setElement(i, loadableAt(thread, site.caller, site.arguments[i]));
  }
  return arguments;
}

Handle dynamicConstantAt(JavaThread& thread, Class& caller, uint16_t index) {
  const BootstrapSite site(caller, index);
  const Handle method = loadableAt(thread, caller, site.method);
  const Handle type = mirrorOf(thread, resolveType(thread, caller, site.descriptor));
  const Handle arguments = staticArgumentsOf(thread, site);
  const Handle name = internString(thread, site.name);
  const Handle mirror = mirrorOf(thread, caller);
  if (thread.vm.jdk().isAtLeast(jdk::Version::Jdk21))
    return call(thread, jdk::kLinkDynamicConstant, mirror, method, name, type, arguments);
  return call(thread, jdk::kLinkDynamicConstantAtIndex, mirror, int32_t{index}, method, name, type,
              arguments);
}

LinkedCall callTo(JavaThread& thread, const Handle& invoker, const Handle& appendixBox) {
  Method& target = methodOfMemberName(invoker);
  initializeClass(thread, *target.holder);
  return {.target = &target, .appendix = appendixBox.element(0)};
}

std::optional<LinkedCall> linkByShortcut(JavaThread& thread, const BootstrapSite& site) {
  // A patch may have changed what the bootstrap methods do.
  if (thread.vm.classes().bootPaths.patchOf(kBaseModule) != nullptr) return std::nullopt;
  try {
    for (const auto shortcut : {linkLambda, linkConcatenation, linkRecordMethod, linkPatternSwitch}) {
      if (std::optional<LinkedCall> linked = shortcut(thread, site)) return linked;
    }
    return std::nullopt;
  } catch (const BadClassFile&) {
    // The site needs more code or constants than one class may have.
    return std::nullopt;
  }
}

}  // namespace

Handle methodTypeOf(JavaThread& thread, Class& caller, std::string_view descriptor) {
  const LoadedSignature signature = resolveSignature(thread, caller, descriptor);
  const Handle parameters = newObjects(thread, jdk::kClass, signature.parameters.size());
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    parameters.setElement(i, mirrorOf(thread, *signature.parameters[i]));
  }
  return call(thread, jdk::kFindMethodHandleType, mirrorOf(thread, *signature.result), parameters);
}

LinkedCall linkInvokeDynamic(JavaThread& thread, Class& caller, uint16_t index) {
  const BootstrapSite site(caller, index);
  if (const std::optional<LinkedCall> linked = linkByShortcut(thread, site)) return *linked;

  const Handle method = loadableAt(thread, caller, site.method);
  const Handle type = methodTypeOf(thread, caller, site.descriptor);
  const Handle arguments = staticArgumentsOf(thread, site);
  const Handle appendixBox = newObjects(thread, jdk::kObject, 1);
  const Handle name = internString(thread, site.name);
  const Handle mirror = mirrorOf(thread, caller);
  const Handle invoker =
      thread.vm.jdk().isAtLeast(jdk::Version::Jdk21)
          ? call(thread, jdk::kLinkCallSite, mirror, method, name, type, arguments, appendixBox)
          : call(thread, jdk::kLinkCallSiteAtIndex, mirror, int32_t{index}, method, name, type, arguments,
                 appendixBox);
  return callTo(thread, invoker, appendixBox);
}

LinkedCall linkPolymorphicCall(JavaThread& thread, Class& caller, uint16_t index, Method& method) {
  if (const std::optional<DynamicLink::Kind> kind = linkerKindOf(method)) return {.kind = *kind};
  if (jdk::kLinkToNative.matches(method)) {
    Method* linker = findDowncallLinker(thread, caller.pool.member(index).descriptor);
    if (linker == nullptr) throwNew(thread, errors::kUnsatisfiedLink, "'{}'", method.sourceName());
    return {.target = linker};
  }
  if (callsAccessorHandles(caller) && jdk::kInvokeExact.matches(method))
    return {.kind = DynamicLink::Kind::InvokeBasic};

  const Handle type = methodTypeOf(thread, caller, caller.pool.member(index).descriptor);
  const Handle appendixBox = newObjects(thread, jdk::kObject, 1);
  const Handle invoker =
      call(thread, jdk::kLinkMethod, mirrorOf(thread, caller),
           int32_t{std::to_underlying(ReferenceKind::InvokeVirtual)}, mirrorOf(thread, *method.holder),
           internString(thread, method.name()), type, appendixBox);
  return callTo(thread, invoker, appendixBox);
}

Handle createInvokeConstant(JavaThread& thread, Class& caller, uint16_t index) {
  switch (caller.pool.tag(index)) {
    case ConstantTag::MethodType: return methodTypeOf(thread, caller, caller.pool.methodType(index));
    case ConstantTag::MethodHandle: return methodHandleAt(thread, caller, index);
    default: return dynamicConstantAt(thread, caller, index);
  }
}

}  // namespace demi
