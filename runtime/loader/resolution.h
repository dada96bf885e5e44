#pragma once

#include "core/base/function_ref.h"
#include "core/classfile/bytecodes.h"
#include "core/model/class.h"
#include "core/model/handle.h"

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
// Both return the root that holds the constant's object. The second is for the constants that only
// java.lang.invoke can make: several threads may run `create`, and all get the first one's result.
const Ref* resolveString(JavaThread& thread, Class& from, uint16_t index);
const Ref* resolveToObject(JavaThread& thread, Class& from, uint16_t index, FunctionRef<Handle()> create);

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
