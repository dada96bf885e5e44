#pragma once

#include "core/model/class.h"

// Access control (JVMS 5.4.4). Finding a nest's host may load it.
namespace demi {

class JavaThread;

// Throws IllegalAccessError.
void checkClassAccess(JavaThread& thread, Class& from, Class& target);
// For a member that `holder` declares, reached through a constant that names `named`.
bool canAccessMember(JavaThread& thread, Class& from, Class& named, Class& holder, AccessFlags access);

// Whether a list of classes, such as NestMembers or PermittedSubclasses, has this one.
bool listsClass(const ConstantPool& pool, Bytes attribute, std::string_view name);

// The class itself if it names no host, or one that is missing or disowns it.
Class& nestHostOf(JavaThread& thread, Class& type);
bool areNestmates(JavaThread& thread, Class& a, Class& b);

// ", (...)" with the reasons why either class is not in the nest that it claims, or nothing.
std::string describeNestErrors(JavaThread& thread, Class& a, Class& b);

// "a.B is in unnamed module of loader 'app'", with which HotSpot ends such errors; also for two classes.
std::string describeOrigin(JavaThread& thread, const Class& type);
std::string describeOrigins(JavaThread& thread, const Class& a, const Class& b);
// The same, and then the parent of a loader that is not the JDK's.
std::string describeLineage(JavaThread& thread, const Class& type);
// "'app'", "'bootstrap'" or "a.Loader @1b6d3586".
std::string describeLoader(JavaThread& thread, const Loader& loader);

}  // namespace demi
