#pragma once

#include "runtime/loader/class_loading.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/class_source.h"

namespace demi {

// The loader, as the floor below it sees it.
class BootClassSource final : public ClassSource {
 public:
  Class& bootClass(JavaThread& thread, std::string_view name) override { return loadBootClass(thread, name); }
  void initialize(JavaThread& thread, Class& type) override { initializeClass(thread, type); }
  Class& arrayOf(JavaThread& thread, Class& component) override { return arrayClassOf(thread, component); }
  void requireMetadata(JavaThread& thread, FunctionRef<size_t()> bytes) override {
    requireMetadataRoom(thread, bytes);
  }
  Method& linkedMethod(JavaThread& thread, Class& type, std::string_view name,
                       std::string_view descriptor) override {
    return linkMethod(thread, nullptr, type, name, descriptor);
  }
  Method* findMethod(Class& type, std::string_view name, std::string_view descriptor) override {
    return lookUpMethod(type, name, descriptor);
  }
};

}  // namespace demi
