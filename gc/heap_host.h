#pragma once

#include <span>

#include "core/model/root_table.h"
#include "gc/collection_report.h"

namespace demi {

struct ClassGroup;
class CodeCache;
class ExecutionStack;
class Thread;

// Takes the places outside the heap that hold references, and updates them. Each place is given exactly once.
// Objects are in transit meanwhile, so nobody may read one.
class RootScanner {
 public:
  // Returns whether the root, which may be null, now refers to a young object.
  using Visitor = FunctionRef<bool(Ref&)>;

  RootScanner(Visitor visit, bool isYoungOnly) : visit_(visit), isYoungOnly_(isYoungOnly) {}

  bool operator()(Ref& root) const { return visit_(root); }
  void operator()(RootTable& table) const {
    if (isYoungOnly_) {
      table.visitYoung(visit_);
    } else {
      table.visitAll([this](Ref& root) { visit_(root); });
    }
  }

  // Whether roots that are known to be old may be left out.
  bool isYoungOnly() const { return isYoungOnly_; }

 private:
  Visitor visit_;
  bool isYoungOnly_;
};

// What the collector needs of the VM around it. All but the first two are called inside a pause.
class HeapHost : Pinned {
 public:
  virtual ~HeapHost() = default;

  // Runs `pause` on `thread`, the current one, with all others stopped. Several threads may ask at once, and
  // take turns. No other pause may come between the end of `pause` and the return.
  virtual void stopTheWorld(Thread& thread, FunctionRef<void()> pause) = 0;
  // How much metadata there is in the groups of classes that could be unloaded.
  virtual size_t unloadableMetadataBytes() = 0;

  // The collector itself scans their handles, and the references in each Thread.
  virtual void visitThreads(FunctionRef<void(Thread&)> visit) = 0;
  // A thread's other roots: its stack's frames and locks. Workers call this for different stacks at once,
  // and beside visitRoots(). A second visit in one pause needs no memory.
  virtual void visitStack(ExecutionStack& stack, const RootScanner& scan) = 0;
  // All other strong roots, such as global handles. Not those of classes or nmethods.
  virtual void visitRoots(const RootScanner& scan) = 0;
  // Roots that keep nothing alive, such as the string table's. Those of dead objects are set to null.
  virtual void visitWeakRoots(const RootScanner& scan) = 0;

  virtual void visitGroups(FunctionRef<void(ClassGroup&)> visit) = 0;
  // The same, but it may leave out those whose roots are all known to be old.
  virtual void visitGroupsWithYoungRoots(FunctionRef<void(ClassGroup&)> visit) { visitGroups(visit); }
  // nullptr while there is none.
  virtual CodeCache* codeCache() = 0;
  // Begins a new epoch of the code cache, in which each nmethod that runs notes its use, and returns it.
  virtual uint32_t watchCode() = 0;
  // The groups that a full collection must not unload although no object may lead to them, such as those of
  // interpreted frames. Repeats do no harm.
  virtual void visitActiveGroups(FunctionRef<void(ClassGroup&)> keep) = 0;
  // At the end of a full collection that found dead groups, whose nmethods are gone by then. They may not be
  // visited again, and the host releases their class ids.
  virtual void unload(std::span<ClassGroup* const> groups) = 0;

  // Around each collection, of which one pause may have several.
  virtual void collectionBegins(const HeapSizes& /*sizes*/) {}
  virtual void collectionEnded(const CollectionReport& /*report*/, const HeapSizes& /*sizes*/) {}
  // At the end of a pause that added to the list of pending references: time to wake their handler.
  virtual void referencesBecamePending() = 0;
  // The system had no memory for a pause. Objects can still be read, but some may exist twice, and none will
  // be collected again. So no more Java code may run.
  virtual void collectionFailed() = 0;
};

}  // namespace demi
