#pragma once

#include "runtime/jdk/row_types.h"

// Every class, field and method of the JDK that the VM knows by name is a *row* of a table in tables/, and
// the rest of the VM names the row. All belong to the boot loader.
//
// To add one, write it in the table for its subject. A member goes under the class that declares it:
//
//   CLASS(kThread, "java/lang/Thread", kAll)
//     FIELD(kThreadPriority, "priority", "I", k17)                    also STATIC_FIELD
//     METHOD(kThreadExit, "exit", "()V", kAll)                        also STATIC_METHOD
//     CONSTRUCTOR(kNewThread, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", kAll)
//   CLASS(kThreadFieldHolder, "java/lang/Thread$FieldHolder", kSince21)
//     ALSO(kThreadPriority, "priority", "I", kSince21)                the same member in other versions
//   ERROR(kIo, "java/io/IOException", kAll)                           a class that throwNew can make
//
// The last column says which versions of the JDK the row holds for: k17, k21, k25, kUpTo21, kSince21 or
// kAll, followed by `| kOptional` if only some of their updates have it. A VM is not created on a JDK that
// lacks any other row, unless it lacks the whole module (see fit.h).
//
// A row becomes a two-byte constant, jdk::kThreadPriority or errors::kIo, whose C++ type follows from the
// descriptor. So a value or an argument of the wrong type does not compile. A result has the row's type, and
// then converts as any C++ value does: a long narrows silently if it is assigned to an int32_t.
//
//   int32_t priority = getField(object, jdk::kThreadPriority);   objects/fields.h, also getStatic
//   call(thread, jdk::kThreadExit, object);                      objects/calls.h, also construct
//   throwNew(thread, errors::kIo, "Stream closed");              objects/exceptions.h
//   loadBootClass(thread, jdk::kThread)                          objects/boot_classes.h, also isInstanceOf
//   jdk::kThreadExit.matches(method)                             needs no VM, and loads nothing
//
// What the rows stand for in one VM is kept in its LoadedJdk. Names that are of no one class or member are in
// spellings.h, and layouts in layouts.h. tools/check_jdk_names.py refuses names from the JDK outside this
// folder.
namespace demi::jdk {

// Numbers the rows.
enum class RowId : uint16_t {
#define DEMI_JDK_ROW(space, kind, id, name, descriptor, versions) id,
#define DEMI_JDK_ALSO(id, name, descriptor, versions)
#include "runtime/jdk/tables/all.def"
  Count
};
inline constexpr size_t kRowCount = std::to_underlying(RowId::Count);

}  // namespace demi::jdk

namespace demi {

#define DEMI_JDK_ROW(space, kind, id, name, descriptor, versions)                                         \
  namespace space {                                                                                       \
  inline constexpr auto id =                                                                              \
      jdk::makeRow<jdk::RowKind::kind, jdk::signatureOf(jdk::RowKind::kind, descriptor)>(jdk::RowId::id); \
  }
#define DEMI_JDK_ALSO(id, name, descriptor, versions)
#include "runtime/jdk/tables/all.def"

}  // namespace demi
