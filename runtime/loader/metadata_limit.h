#pragma once

#include "core/base/function_ref.h"
#include "core/model/class.h"
#include "core/model/class_group.h"

// MaxMetaspaceSize. Metadata is counted wherever it is made, and refused here, where a thread can collect and
// throw. So those that take a thread are possible safepoints.
namespace demi {

class JavaThread;

inline constexpr std::string_view kMetaspace = "Metaspace";

// Whether `bytes` more would fit, after unloading classes if need be.
bool makeMetadataRoom(JavaThread& thread, size_t bytes = 0);
// The same, but they throw OutOfMemoryError. The second is for a need that a collection may lessen.
void requireMetadataRoom(JavaThread& thread, size_t bytes = 0);
void requireMetadataRoom(JavaThread& thread, FunctionRef<size_t()> bytes);

// Whether `user` may not have the small things that running it adds, such as quickened code or a resolved
// constant. The JDK's classes always may, since reporting the error needs them, and there are only so many.
inline bool lacksRoomToRun(const Class& user) { return user.group->meter->isOverdrawn() && !user.isTrusted; }
// Throws OutOfMemoryError if that is so even after unloading classes.
void requireRoomToRun(JavaThread& thread, const Class& user);

}  // namespace demi
