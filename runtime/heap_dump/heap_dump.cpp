// The dump follows references from the roots, with marks of its own. So it needs no collection first, and
// does not disturb a concurrent one. An object's id is its offset in the heap, and a class's is its mirror's.

#include "runtime/heap_dump/heap_dump.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <unordered_map>
#include <vector>

#include "core/base/descriptors.h"
#include "core/model/class.h"
#include "core/model/loader.h"
#include "gc/heap_host.h"
#include "gc/roots.h"
#include "runtime/heap_dump/hprof_writer.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

enum class HprofItem : uint8_t {
  LocalRoot = 0x03,
  ClassRoot = 0x05,
  ThreadRoot = 0x08,
  ClassDump = 0x20,
  Instance = 0x21,
  ReferenceArray = 0x22,
  PrimitiveArray = 0x23,
  OtherRoot = 0xff,
};

struct HprofType {
  uint8_t code;
  size_t size;
};

HprofType hprofTypeOf(JavaType type) {
  switch (type) {
    case JavaType::Boolean: return {.code = 4, .size = 1};
    case JavaType::Char: return {.code = 5, .size = 2};
    case JavaType::Float: return {.code = 6, .size = 4};
    case JavaType::Double: return {.code = 7, .size = 8};
    case JavaType::Byte: return {.code = 8, .size = 1};
    case JavaType::Short: return {.code = 9, .size = 2};
    case JavaType::Int: return {.code = 10, .size = 4};
    case JavaType::Long: return {.code = 11, .size = 8};
    default: return {.code = 2, .size = sizeof(HprofWriter::Id)};
  }
}

// An instance's own fields come first, and then those of each superclass.
void forEachInstanceField(const Class& type, FunctionRef<void(const Field&)> visit) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (!field.access.isStatic()) visit(field);
    }
  }
}

class HeapDumper {
 public:
  HeapDumper(JavaThread& thread, HprofWriter& out)
      : thread_(thread), out_(out), host_(thread.vm.heapHost()) {}

  void run() {
    host_.visitGroups([&](ClassGroup& group) {
      for (const Class* type : group.classes) declareClass(*type);
    });
    out_.beginRecord(HprofWriter::Record::Trace, 3 * sizeof(uint32_t));
    out_.put(kEmptyTrace, uint32_t{0}, uint32_t{0});
    const auto threads = thread_.vm.safepoints().pausedThreads();
    for (uint32_t i = 0; i < threads.size(); ++i) writeStackTrace(*threads[i], i + 1);

    for (uint32_t i = 0; i < threads.size(); ++i) writeThreadRoots(*threads[i], i + 1);
    writeOtherRoots();
    while (!unwritten_.empty() && goesOn()) {
      const Ref ref = unwritten_.back();
      unwritten_.pop_back();
      writeObject(ref);
    }
  }

 private:
  using Id = HprofWriter::Id;
  // Each object names the stack trace of its allocation, which is not known. Threads' traces follow this one.
  static constexpr uint32_t kEmptyTrace = 1;

  bool goesOn() {
    if (thread_.isTerminating()) out_.fail(ECANCELED);
    return !out_.hasFailed();
  }

  void begin(HprofItem item, size_t length = 0) { out_.beginItem(std::to_underlying(item), length); }

  // Returns the id of an object, which will be written in its turn.
  Id reach(Ref ref) {
    const size_t index = std::to_underlying(ref);
    if (index >= isReached_.size()) isReached_.resize(index + 1);
    if (ref != Ref::Null && !isReached_[index]) {
      isReached_[index] = true;
      unwritten_.push_back(ref);
    }
    return Id{index} << kObjectAlignmentShift;
  }

  // Readers expect all texts before the first segment, so declareClass asks for those that segments need.
  Id textId(std::string_view text) {
    const auto [entry, isNew] = texts_.emplace(text, texts_.size() + 1);
    if (isNew) {
      out_.beginRecord(HprofWriter::Record::Text, sizeof(Id) + text.size());
      out_.put(entry->second);
      out_.putText(text);
    }
    return entry->second;
  }

  void declareClass(const Class& type) {
    if (type.isPrimitive() || type.mirror == Ref::Null) return;
    for (const Field& field : type.fields) textId(field.name());
    const Id name = textId(type.name);
    const auto serial = static_cast<uint32_t>(classSerials_.size() + 1);
    classSerials_[&type] = serial;
    out_.beginRecord(HprofWriter::Record::LoadClass, 2 * (sizeof(uint32_t) + sizeof(Id)));
    out_.put(serial, reach(type.mirror), kEmptyTrace, name);
  }

  void writeStackTrace(JavaThread& thread, uint32_t serial) {
    constexpr int32_t kNativeLine = -3;
    const Id first = nextFrame_;
    walkStack(thread, [&](const JavaFrame& frame) {
      Method& method = *frame.method;
      const Id name = textId(method.name());
      const Id descriptor = textId(method.descriptor());
      const Id file = textId(method.holder->sourceFile());
      const int32_t line = method.hasBytecode() ? method.lineNumber(frame.bci) : kNativeLine;
      out_.beginRecord(HprofWriter::Record::Frame, (4 * sizeof(Id)) + (2 * sizeof(uint32_t)));
      out_.put(nextFrame_++, name, descriptor, file, classSerials_[method.holder],
               static_cast<uint32_t>(line));
      return nextFrame_ - first < maxStackTraceDepth(thread) && goesOn();
    });
    const size_t depth = nextFrame_ - first;
    out_.beginRecord(HprofWriter::Record::Trace, (3 * sizeof(uint32_t)) + (depth * sizeof(Id)));
    out_.put(kEmptyTrace + serial, serial, static_cast<uint32_t>(depth));
    for (Id frame = first; frame != nextFrame_; ++frame) out_.put(frame);
  }

  void writeRoot(HprofItem item, Ref root, std::unsigned_integral auto... details) {
    if (root == Ref::Null) return;
    begin(item);
    out_.put(reach(root), details...);
  }

  void writeThreadRoots(JavaThread& thread, uint32_t serial) {
    constexpr uint32_t kUnknownFrame = UINT32_MAX;
    const Ref object = thread.threadObject;
    writeRoot(HprofItem::ThreadRoot, object, serial, kEmptyTrace + serial);
    const auto writeLocal = [&](const Ref& root) {
      if (object == Ref::Null) {
        writeRoot(HprofItem::OtherRoot, root);
      } else if (root != object) {
        writeRoot(HprofItem::LocalRoot, root, serial, kUnknownFrame);
      }
      return false;
    };
    scanThreadRoots(host_, thread, RootScanner(writeLocal, false));
  }

  void writeOtherRoots() {
    const auto writeOther = [&](const Ref& root) {
      writeRoot(HprofItem::OtherRoot, root);
      return false;
    };
    host_.visitRoots(RootScanner(writeOther, false));
    host_.visitGroups([&](ClassGroup& group) {
      // What only an unloadable loader keeps is no root, or each such loader would look leaked.
      group.roots.visitAll([&](const Ref& root) {
        reach(root);
        if (group.isPermanent) writeOther(root);
      });
      for (const Class* type : group.classes) {
        if (group.isPermanent && !type->isPrimitive()) writeRoot(HprofItem::ClassRoot, type->mirror);
      }
    });
  }

  void putValue(JavaType type, Object* object, size_t offset) {
    if (type == JavaType::Reference) {
      out_.put(reach(*object->at<Ref>(offset)));
      return;
    }
    switch (hprofTypeOf(type).size) {
      case sizeof(uint8_t): out_.put(*object->at<uint8_t>(offset)); break;
      case sizeof(uint16_t): out_.put(*object->at<uint16_t>(offset)); break;
      case sizeof(uint32_t): out_.put(*object->at<uint32_t>(offset)); break;
      default: out_.put(*object->at<uint64_t>(offset));
    }
  }

  void writeObject(Ref ref) {
    Object* object = thread_.heap.decode(ref);
    const Class& type = thread_.heap.classOf(object);
    if (type.isArray()) {
      writeArray(reach(ref), *static_cast<Array*>(object), type);
    } else if (type.kind == ClassKind::Mirror && classSerials_.contains(object->vmPointer<Class>())) {
      writeClass(object, *object->vmPointer<Class>());
    } else {
      begin(HprofItem::Instance);
      out_.put(reach(ref), kEmptyTrace, reach(type.mirror), valueBytesOf(type));
      forEachInstanceField(type, [&](const Field& field) { putValue(field.type, object, field.offset); });
    }
  }

  static uint32_t valueBytesOf(const Class& type) {
    size_t bytes = 0;
    forEachInstanceField(type, [&](const Field& field) { bytes += hprofTypeOf(field.type).size; });
    return static_cast<uint32_t>(bytes);
  }

  void writeArray(Id id, Array& array, const Class& type) {
    constexpr size_t kElementsPerCheck = size_t{1} << 16;
    const bool hasReferences = type.kind == ClassKind::ReferenceArray;
    const JavaType element = hasReferences ? JavaType::Reference : type.elementType;
    const HprofType format = hprofTypeOf(element);
    const size_t headerSize = 1 + sizeof(Id) + (2 * sizeof(uint32_t)) + (hasReferences ? sizeof(Id) : 1);
    // A segment's length has 32 bits, so the format has no room for the end of a larger array.
    const size_t length = std::min<size_t>(array.length, (UINT32_MAX - headerSize) / format.size);
    begin(hasReferences ? HprofItem::ReferenceArray : HprofItem::PrimitiveArray,
          headerSize + (length * format.size));
    out_.put(id, kEmptyTrace, static_cast<uint32_t>(length));
    if (hasReferences) {
      out_.put(reach(type.mirror));
    } else {
      out_.put(format.code);
    }
    for (size_t i = 0; i < length && (i % kElementsPerCheck != 0 || goesOn()); ++i)
      putValue(element, &array, Array::kDataOffset + (i << type.elementShift));
  }

  void writeClass(Object* mirror, const Class& type) {
    std::vector<const Field*> statics;
    std::vector<const Field*> others;
    for (const Field& field : type.fields) (field.access.isStatic() ? statics : others).push_back(&field);
    // The format has no place for the fields of the mirror itself. Those that keep objects alive, such as the
    // values of a ClassValue, pass for static fields.
    forEachInstanceField(thread_.heap.classOf(mirror), [&](const Field& field) {
      const bool keepsObject =
          field.type == JavaType::Reference && *mirror->at<Ref>(field.offset) != Ref::Null;
      if (keepsObject && statics.size() < UINT16_MAX && type.findField(field.name()) == nullptr)
        statics.push_back(&field);
    });
    constexpr Id kUnused = 0;
    constexpr uint16_t kConstantCount = 0;
    begin(HprofItem::ClassDump);
    out_.put(reach(type.mirror), kEmptyTrace, reach(type.super != nullptr ? type.super->mirror : Ref::Null));
    for (const uint32_t offset : {thread_.vm.jdk()[jdk::kClassLoaderField], thread_.vm.jdk().signersOffset(),
                                  thread_.vm.jdk().protectionDomainOffset()}) {
      putValue(JavaType::Reference, mirror, offset);
    }
    out_.put(kUnused, kUnused, valueBytesOf(type), kConstantCount, static_cast<uint16_t>(statics.size()));
    for (const Field* field : statics) {
      out_.put(texts_[field->name()], hprofTypeOf(field->type).code);
      putValue(field->type, mirror, field->offset);
    }
    out_.put(static_cast<uint16_t>(others.size()));
    for (const Field* field : others) out_.put(texts_[field->name()], hprofTypeOf(field->type).code);
  }

  NoSafepointScope noSafepoint_;
  JavaThread& thread_;
  HprofWriter& out_;
  HeapHost& host_;
  std::unordered_map<std::string_view, Id> texts_;
  std::unordered_map<const Class*, uint32_t> classSerials_;
  Id nextFrame_ = 1;
  std::vector<bool> isReached_;  // by Ref
  std::vector<Ref> unwritten_;
};

}  // namespace

int dumpHeap(JavaThread& thread, const std::string& path, int gzipLevel) {
  // It holds whatever secrets the program has.
  const int descriptor = openDescriptor(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return errno;
  HprofWriter out(descriptor, gzipLevel);
  thread.vm.safepoints().stopTheWorld(&thread, "HeapDump", [&] {
    try {
      HeapDumper(thread, out).run();
    } catch (const std::bad_alloc&) {
      out.fail(ENOMEM);
    }
  });
  const int error = out.finish();
  if (error != 0) unlink(path.c_str());
  return error;
}

}  // namespace demi
