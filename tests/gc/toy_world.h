#pragma once

#include <sys/mman.h>

#include <deque>
#include <string>
#include <vector>

#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/base/os_memory.h"
#include "core/model/class.h"
#include "core/model/handle.h"
#include "core/model/loader.h"
#include "gc/heap.h"
#include "gc/heap_host.h"

namespace demi {

// A host that runs one thread, and whose roots a test sets.
class ToyHost : public HeapHost {
 public:
  void stopTheWorld(Thread& /*thread*/, FunctionRef<void()> pause) override { pause(); }
  void visitThreads(FunctionRef<void(Thread&)> visit) override {
    if (mainThread != nullptr) visit(*mainThread);
    for (Thread& other : otherThreads) visit(other);
  }
  size_t unloadableMetadataBytes() override { return metadataBytes; }
  void visitStack(ExecutionStack& /*stack*/, const RootScanner& /*scan*/) override {}
  void visitRoots(const RootScanner& scan) override { scan(strongRoots); }
  void visitWeakRoots(const RootScanner& scan) override { scan(weakRoots); }
  void visitGroups(FunctionRef<void(ClassGroup&)> visit) override {
    for (ClassGroup* group : groups) visit(*group);
  }
  CodeCache* codeCache() override { return code; }
  uint32_t watchCode() override { return 1; }
  void visitActiveGroups(FunctionRef<void(ClassGroup&)> keep) override {
    if (activeGroup != nullptr) keep(*activeGroup);
  }
  void unload(std::span<ClassGroup* const> dead) override {
    for (ClassGroup* group : dead) std::erase(groups, group);
  }
  void referencesBecamePending() override { ++wakeUps; }
  void collectionFailed() override { hasCollectionFailed = true; }

  Thread* mainThread = nullptr;
  std::deque<Thread> otherThreads;
  CodeCache* code = nullptr;
  RootTable strongRoots;
  RootTable weakRoots;
  std::vector<ClassGroup*> groups;
  ClassGroup* activeGroup = nullptr;
  size_t metadataBytes = 0;
  int wakeUps = 0;
  bool hasCollectionFailed = false;
};

class RecordingSink : public LogSink {
 public:
  LogLevel level(LogTag /*tag*/) const override { return LogLevel::Debug; }
  void log(LogTag /*tag*/, LogLevel /*level*/, int64_t /*uptimeNanos*/, std::string_view message) override {
    const Lock lock(mutex_);
    lines.emplace_back(message);
  }

  size_t count(std::string_view text) const {
    const Lock lock(mutex_);
    size_t found = 0;
    for (const std::string& line : lines) found += line.contains(text) ? 1 : 0;
    return found;
  }
  // The number after `label` on the last line that has it.
  size_t last(std::string_view label) const {
    size_t index = lines.size() - 1;
    while (!lines.at(index).contains(label)) --index;
    return std::stoul(lines[index].substr(lines[index].find(label) + label.size()));
  }

  std::vector<std::string> lines;

 private:
  mutable Mutex mutex_;  // the marking thread logs too
};

// A node is { header, left, right, value }, and a reference is { header, referent, next, discovered, left }.
inline constexpr uint32_t kLeft = 8;
inline constexpr uint32_t kRight = 12;
inline constexpr uint32_t kValue = 16;
inline constexpr uint32_t kNodeSize = 24;
inline constexpr std::array kNodeFields{ReferenceRun{.offset = kLeft, .count = 2}};
inline constexpr ReferenceLayout kToyLayout{.referent = 8, .next = 12, .discovered = 16};
inline constexpr std::array kToyReferenceFields{ReferenceRun{.offset = kToyLayout.next, .count = 3}};

// A heap that is verified around every collection, with a few classes and no Java.
class ToyWorld : public ToyHost {
 public:
  static Flags sized(size_t maxBytes, size_t youngBytes = 0) {
    Flags flags;
    flags.MaxHeapSize = maxBytes;
    flags.NewSize = flags.MaxNewSize = youngBytes;
    flags.VerifyBeforeGC = flags.VerifyAfterGC = true;
    return flags;
  }

  explicit ToyWorld(Flags initial = sized(64 * kMB)) : flags(std::move(initial)) {
    mainThread = &thread;
    boot.isPermanent = true;
    groups.push_back(&boot);
    heap.setReferenceLayout(kToyLayout);
    nodeClass.references = kNodeFields;
    arrayClass.elementShift = 2;
  }

  Class& define(ClassKind kind, ClassGroup& group) {
    Class& type = classes_.emplace_back();
    type.id = heap.allocateClassId();
    type.kind = kind;
    type.instanceSize = kNodeSize;
    type.group = &group;
    heap.bindClass(type);
    group.classes.push_back(&type);
    return type;
  }

  // A null handle when the heap is full.
  Handle make(const Class& type, size_t size) {
    Object* object = thread.buffer.tryAllocate(size);
    if (object == nullptr) object = heap.allocate(thread, size);
    if (object == nullptr) return {};
    object->classWord = Object::newClassWord(type.id);
    return {thread, thread.heap.encode(object)};
  }
  Handle node(int64_t value, const Handle& left = {}) {
    Handle made = make(nodeClass, kNodeSize);
    if (made) made.set(kValue, value);
    if (made) made.set(kLeft, left);
    return made;
  }
  Handle arrayOf(const Class& type, size_t length) {
    Handle made = make(type, Array::sizeFor(length, type.elementShift));
    if (made) made.set(Array::kLengthOffset, static_cast<int32_t>(length));
    return made;
  }
  Handle array(size_t length) { return arrayOf(arrayClass, length); }
  Handle bytes(size_t length) { return arrayOf(bytesClass, length); }
  // Nodes with the values length - 1 down to 0.
  Handle list(int64_t length) {
    Handle head;
    for (int64_t value = 0; value < length; ++value) head = node(value, head);
    return head;
  }
  static bool isList(Handle head, int64_t length) {
    for (; head && head.get<int64_t>(kValue) == length - 1; head = head.get<Handle>(kLeft)) --length;
    return !head && length == 0;
  }

  Handle reference(ReferenceStrength strength, const Handle& referent) {
    Class& type = define(ClassKind::Reference, boot);
    type.strength = strength;
    type.references = kToyReferenceFields;
    Handle made = make(type, kNodeSize);
    made.set(kToyLayout.referent, referent);
    return made;
  }
  std::vector<Ref> takePending() {
    std::vector<Ref> pending;
    for (Handle next(thread, heap.takePendingReferences()); next;
         next = next.get<Handle>(kToyLayout.discovered)) {
      pending.push_back(next.ref());
    }
    return pending;
  }

  // With one static field, at kValue.
  Handle mirror(Class& type) {
    type.mirrorSize = kNodeSize;
    type.staticReferences = {.offset = kValue, .count = 1};
    Object* object = heap.allocateOld(thread, type.mirrorSize);
    object->classWord = Object::newClassWord(mirrorClass.id);
    *object->at<Class*>(Object::kVmPointerOffset) = &type;
    type.mirror = thread.heap.encode(object);
    return {thread, type.mirror};
  }

  // By the system's own count.
  size_t residentBytes() const {
    std::vector<unsigned char> pages(heap.maxBytes() / pageSize());
    // qemu refuses a range of which any part is not committed.
    for (size_t offset = 0; offset < heap.maxBytes(); offset += kMB)
      mincore(heap.access().base + offset, kMB, &pages[offset / pageSize()]);
    size_t bytes = 0;
    for (const unsigned char page : pages) bytes += (page & 1U) * pageSize();
    return bytes;
  }

  void youngPause() { heap.collectYoung(thread); }
  void fullCollection() { heap.collect(thread); }

 private:
  std::deque<Class> classes_;

 public:
  Flags flags;
  RecordingSink sink;
  Log log{sink};
  ClassGroup boot;
  Heap heap{flags, log, *this};
  Thread thread{heap.access()};
  Class& nodeClass = define(ClassKind::Instance, boot);
  Class& arrayClass = define(ClassKind::ReferenceArray, boot);
  Class& bytesClass = define(ClassKind::PrimitiveArray, boot);
  Class& mirrorClass = define(ClassKind::Mirror, boot);
};

}  // namespace demi
