#pragma once

#include "gc/heap_host.h"

namespace demi {

class Vm;

// The references that a host holds through demi.h.
class HostRoots : Pinned {
 public:
  virtual ~HostRoots() = default;
  virtual void scan(const RootScanner& visit) = 0;
};

// Shows the collector a VM's threads, roots and classes.
class VmHeapHost final : public HeapHost {
 public:
  explicit VmHeapHost(Vm& vm) : vm_(vm) {}

  void stopTheWorld(Thread& thread, FunctionRef<void()> pause) override;
  size_t unloadableMetadataBytes() override;
  void visitThreads(FunctionRef<void(Thread&)> visit) override;
  void visitStack(ExecutionStack& stack, const RootScanner& scan) override;
  void visitRoots(const RootScanner& scan) override;
  void visitWeakRoots(const RootScanner& scan) override;
  void visitGroups(FunctionRef<void(ClassGroup&)> visit) override;
  void visitGroupsWithYoungRoots(FunctionRef<void(ClassGroup&)> visit) override;
  CodeCache* codeCache() override;
  uint32_t watchCode() override;
  void visitActiveGroups(FunctionRef<void(ClassGroup&)> keep) override;
  void unload(std::span<ClassGroup* const> groups) override;
  void collectionBegins(const HeapSizes& sizes) override;
  void collectionEnded(const CollectionReport& report, const HeapSizes& sizes) override;
  void referencesBecamePending() override;
  void collectionFailed() override;

  HostRoots* hostRoots = nullptr;  // set before the boot, if at all

 private:
  Vm& vm_;
  bool isCollecting_ = false;
};

}  // namespace demi
