#include "runtime/loader/metadata_limit.h"

#include "gc/heap.h"
#include "runtime/loader/class_registry.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/string_table.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// Soft references hold the JDK's caches of LambdaForms, and so they are cleared before giving up.
bool unloadUntil(JavaThread& thread, FunctionRef<bool()> isEnough) {
  Vm& vm = thread.vm;
  vm.heap().collectIfMetadataGrew(thread);
  // The first classes are needed to report the error at all.
  if (isEnough() || vm.jdk().find(errors::kStackOverflow) == nullptr) return true;
  for (const bool isLastResort : {false, true}) {
    thread.poll();
    vm.heap().unloadClasses(thread, isLastResort);
    vm.strings().shrink();
    if (isEnough()) return true;
  }
  return false;
}

}  // namespace

bool makeMetadataRoom(JavaThread& thread, size_t bytes) {
  return unloadUntil(thread, [&] { return thread.vm.classes().metadata.hasRoomFor(bytes); });
}

void requireMetadataRoom(JavaThread& thread, size_t bytes) {
  if (!makeMetadataRoom(thread, bytes)) throwOutOfMemory(thread, kMetaspace);
}

void requireMetadataRoom(JavaThread& thread, FunctionRef<size_t()> bytes) {
  if (!unloadUntil(thread, [&] { return thread.vm.classes().metadata.hasRoomFor(bytes()); }))
    throwOutOfMemory(thread, kMetaspace);
}

void requireRoomToRun(JavaThread& thread, const Class& user) {
  notePossibleSafepoint();
  if (!lacksRoomToRun(user)) return;
  const Handle kept = mirrorOf(thread, user);
  if (!unloadUntil(thread, [&] { return !lacksRoomToRun(user); })) throwOutOfMemory(thread, kMetaspace);
}

}  // namespace demi
