#pragma once

#include "core/classfile/bytecodes.h"
#include "core/model/class.h"

// Resolution of constants (JVMS 5.4.3). Results are remembered in Class::resolved, and linkage errors in
// the class's group.
// Nothing here initializes the class that it finds.
namespace demi {

class JavaThread;

Class& resolveClass(JavaThread& thread, Class& from, uint16_t index);
// These two also check that `bytecode` may use the member, and link a method's class.
Field& resolveField(JavaThread& thread, Method& from, Bytecode bytecode, uint16_t index);
// A signature-polymorphic method is returned but never remembered: its call needs linkDynamicSite.
Method& resolveMethod(JavaThread& thread, Class& from, Bytecode bytecode, uint16_t index);
// For a String, MethodType, MethodHandle or Dynamic constant.
const Ref* resolveObject(JavaThread& thread, Class& from, uint16_t index);
// For the invokedynamic, or the call of a signature-polymorphic method, at `bci`.
const DynamicLink& linkDynamicSite(JavaThread& thread, Method& caller, uint32_t bci);

// All that `new` does before it allocates: resolves, checks that the class is concrete, and initializes it.
Class& resolveForNew(JavaThread& thread, Class& from, uint16_t index);

// The same rules without a constant pool, for method handles. A null `from` skips the access checks.
Field& linkField(JavaThread& thread, Class* from, Class& named, std::string_view name,
                 std::string_view descriptor);
// By the rules for interfaces if `named` is one.
Method& linkMethod(JavaThread& thread, Class* from, Class& named, std::string_view name,
                   std::string_view descriptor);
// The same, without linking the method's class.
Method& findUsableMethod(JavaThread& thread, Class* from, Class& named, std::string_view name,
                         std::string_view descriptor);

// What the instruction `bytecode` asks of a method that has been linked through `named`.
void checkCall(JavaThread& thread, Class* from, Bytecode bytecode, Class& named, Method& method);
// These two throw IncompatibleClassChangeError.
void checkHolderKind(JavaThread& thread, const Class& named, bool wantsInterface);
void checkDefaultsAgree(JavaThread& thread, const Class& type, const Method& like);

// Only the searches. nullptr if there is no such member.
Field* lookUpField(Class& type, std::string_view name, std::string_view descriptor);
Method* lookUpMethod(Class& type, std::string_view name, std::string_view descriptor);

bool isSignaturePolymorphic(const Method& method);

}  // namespace demi
