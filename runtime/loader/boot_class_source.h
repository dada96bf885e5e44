#pragma once

#include "runtime/loader/class_loading.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/objects/class_source.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// The loader, as the floor below it sees it.
class BootClassSource final : public ClassSource {
 public:
  Class& bootClass(JavaThread& thread, std::string_view name) override {
    return loadClass(thread, bootLoader(thread.vm), name);
  }
  void initialize(JavaThread& thread, Class& type) override { initializeClass(thread, type); }
  Class& arrayOf(JavaThread& thread, Class& component) override { return arrayClassOf(thread, component); }
  void requireMetadata(JavaThread& thread, FunctionRef<size_t()> bytes) override {
    requireMetadataRoom(thread, bytes);
  }
};

}  // namespace demi
