#pragma once

#include "runtime/loader/class_loading.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/objects/class_source.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// Lets the code that makes objects, which is on a lower floor, load and initialize the classes that it needs.
class BootClassSource final : public ClassSource {
 public:
  Class& bootClass(JavaThread& thread, std::string_view name) override {
    // In a damaged JDK, the error that reports a missing class may be missing too, and so on without end.
    thread.checkNativeStack();
    return loadClass(thread, bootLoader(thread.vm), name);
  }
  void initialize(JavaThread& thread, Class& type) override { initializeClass(thread, type); }
  Class& arrayOf(JavaThread& thread, Class& component) override { return arrayClassOf(thread, component); }
  void requireMetadata(JavaThread& thread, FunctionRef<size_t()> bytes) override {
    requireMetadataRoom(thread, bytes);
  }
};

}  // namespace demi
