#pragma once

#include "gc/heap_host.h"

namespace demi {

class Vm;

// Shows the collector a VM's threads, roots and loaders.
class VmHeapHost final : public HeapHost {
 public:
  explicit VmHeapHost(Vm& vm) : vm_(vm) {}

  void stopTheWorld(Thread& thread, FunctionRef<void()> pause) override;
  void visitThreads(FunctionRef<void(Thread&)> visit) override;
  void visitStack(Thread& thread, const RootScanner& scan) override;
  void visitRoots(const RootScanner& scan) override;
  void visitWeakRoots(const RootScanner& scan) override;
  void visitLoaders(FunctionRef<void(Loader&)> visit) override;
  CodeCache* codeCache() override;
  uint32_t watchCode() override;
  void visitActiveLoaders(FunctionRef<void(Loader&)> keep) override;
  void unload(std::span<Loader* const> loaders) override;
  void referencesBecamePending() override;
  void collectionFailed() override;

 private:
  Vm& vm_;
};

}  // namespace demi
