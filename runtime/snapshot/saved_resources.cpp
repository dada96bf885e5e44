#include "runtime/snapshot/saved_resources.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "gc/heap.h"
#include "runtime/jni/library_handles.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/natives/addresses.h"
#include "runtime/natives/files/readable_paths.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/internal/foreign_state.h"
#include "runtime/natives/lang/process_table.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/natives/resources/native_blocks.h"
#include "runtime/objects/boot_classes.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/class_sources.h"
#include "runtime/snapshot/instances.h"

namespace demi {
namespace {

[[noreturn]] void refuseToSave(std::string_view thing) {
  throw SnapshotError(fmt::format("the VM has {}", thing));
}

std::string pathOfDescriptor(int descriptor) {
  std::array<char, PATH_MAX> path{};
  const ssize_t size =
      readlink(fmt::format("/proc/self/fd/{}", descriptor).c_str(), path.data(), path.size());
  return size > 0 ? std::string(path.data(), static_cast<size_t>(size))
                  : fmt::format("descriptor {}", descriptor);
}

std::string describeOpenFile(FileKind kind, const std::string& path) {
  if (kind == FileKind::Pipe) return "an open pipe";
  if (path.starts_with("anon_inode:")) return "an open Selector, or a group of asynchronous channels";
  return fmt::format("an open {}: {}", kind == FileKind::Folder ? "folder" : "file", path);
}

}  // namespace

std::optional<std::string> findAwaitableResource(Vm& vm) {
  if (const auto& children = vm.processTable().children; !children.empty())
    return fmt::format("the VM has a child process: {}", children.begin()->first);
  bool hasSocket = false;
  vm.hostResources().forEachDescriptor(
      [&](int /*descriptor*/, FileKind kind) { hasSocket |= kind == FileKind::Socket; });
  return hasSocket ? std::optional<std::string>("the VM has an open socket or WatchService") : std::nullopt;
}

HeldResources::HeldResources(JavaThread& thread, const Instances& instances)
    : thread_(thread), sources_(stampClassSources(thread)) {
  if (const std::optional awaitable = findAwaitableResource(thread.vm)) throw SnapshotError(*awaitable);
  if (const BootPaths& paths = thread.vm.classes().bootPaths;
      paths.hasPatches() || paths.appended() != nullptr)
    refuseToSave("classes from -Xbootclasspath/a or --patch-module");
  refuseNativeCode(instances);
  findFiles(instances);
  findMemory(instances);
  refuseCopiedAddresses();
}

void HeldResources::refuseNativeCode(const Instances& instances) const {
  instances.forEach(jdk::kNativeLibrary, [&](const Handle& library) {
    const int64_t handle = getField(library, jdk::kNativeLibraryHandle);
    if (handle != 0 && handle != kBuiltInHandle)
      refuseToSave("a JNI library: " + toUtf8(thread_, getField(library, jdk::kNativeLibraryName)));
  });
  instances.forEach(jdk::kRawNativeLibrary, [](const Handle& library) {
    if (getField(library, jdk::kRawNativeLibraryHandle) != 0)
      refuseToSave("a library that a SymbolLookup has opened");
  });
  instances.forEach(jdk::kNativeEntryPoint,
                    [](const Handle& /*entry*/) { refuseToSave("a downcall handle"); });
  if (!thread_.vm.foreignState().upcalls.empty()) refuseToSave("an upcall stub");
  // Compiled code takes the address of a segment for a constant.
  instances.forEach(jdk::kNativeSegment, [](const Handle& segment) {
    if (getField(segment, jdk::kNativeSegmentAddress) != 0) refuseToSave("a native MemorySegment");
  });
}

void HeldResources::findFiles(const Instances& instances) {
  std::set<int> jars;
  instances.forEach(jdk::kZipSource, [&](const Handle& source) {
    if (const Handle file = getField(source, jdk::kZipSourceFile))
      jars.insert(getField(getField(file, jdk::kRandomAccessFileDescriptor), jdk::kFileDescriptorNumber));
  });
  std::map<int, size_t> positions;
  thread_.vm.hostResources().forEachDescriptor([&](int descriptor, FileKind kind) {
    File file{.path = pathOfDescriptor(descriptor)};
    const struct stat& image = thread_.vm.classes().imageStatus();
    struct stat status{};
    fstat(descriptor, &status);
    const bool isReadOnly = (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (jars.contains(descriptor) ||
        (isReadOnly && status.st_dev == image.st_dev && status.st_ino == image.st_ino)) {
      file.position = lseek(descriptor, 0, SEEK_CUR);
      file.stamp = FileStamp::of(status);
      if (const std::optional now = FileStamp::of(file.path); !now || !now->matches(*file.stamp))
        refuseToSave("a jar that has been deleted or replaced: " + file.path);
      std::erase_if(sources_, [&](const StampedFile& source) { return source.path == file.path; });
      sources_.push_back({.path = file.path, .stamp = *file.stamp});
    } else if (!isReadOnly || (file.path != "/dev/random" && file.path != "/dev/urandom")) {
      refuseToSave(describeOpenFile(kind, file.path));
    }
    positions[descriptor] = files_.size();
    files_.push_back(std::move(file));
  });
  instances.forEach(jdk::kFileDescriptor, [&](const Handle& holder) {
    const int descriptor = getField(holder, jdk::kFileDescriptorNumber);
    if (descriptor <= STDERR_FILENO) return;
    const auto position = positions.find(descriptor);
    if (position == positions.end())
      refuseToSave(describeOpenFile(FileKind::Unknown, pathOfDescriptor(descriptor)));
    files_[position->second].holders.push_back(
        {.object = holder.ref(), .offset = fieldOffset(holder, jdk::kFileDescriptorNumber)});
  });
}

void HeldResources::findMemory(const Instances& instances) {
  thread_.vm.nativeBlocks().forEach([&](Bytes block) { blocks_.push_back({.contents = block}); });
  std::ranges::sort(blocks_, {}, [](const DirectMemory& block) { return block.contents.data(); });
  instances.forEachAddress([&](const Handle& object, uint32_t offset) { addAddress(object, offset); });
  for (const DirectMemory& block : blocks_) {
    if (block.holders.empty())
      refuseToSave(fmt::format("{} bytes from Unsafe.allocateMemory or an arena", block.contents.size()));
  }
  size_t resources = 0;
  thread_.vm.hostResources().forEachResource([&](int64_t /*address*/) { ++resources; });
  if (resources != streams_.size()) refuseToSave("a mapped file");
}

std::optional<size_t> HeldResources::blockAt(int64_t address) const {
  const auto next = std::ranges::upper_bound(
      blocks_, address, {}, [](const DirectMemory& block) { return addressOf(block.contents.data()); });
  if (next == blocks_.begin() || address > addressOf(std::to_address(next[-1].contents.end())))
    return std::nullopt;
  return next - 1 - blocks_.begin();
}

void HeldResources::addAddress(const Handle& object, uint32_t offset) {
  const auto address = object.get<int64_t>(offset);
  Holder holder{.object = object.ref(), .offset = offset};
  const bool isDeflater = isInstanceOf(object, jdk::kDeflaterStream);
  if (address != 0 && (isDeflater || isInstanceOf(object, jdk::kInflaterStream))) {
    const std::optional settings =
        isDeflater ? settingsOfIdleDeflater(address) : settingsOfIdleInflater(address);
    if (!settings) refuseToSave(isDeflater ? "a Deflater that is in use" : "an Inflater that is in use");
    streams_.push_back({.holder = holder, .isDeflater = isDeflater, .settings = *settings});
    return;
  }
  const auto liesIn = [&](Bytes memory) {
    holder.distance = static_cast<size_t>(address - addressOf(memory.data()));
    return holder.distance <= memory.size();
  };
  if (const std::optional index = blockAt(address); index && liesIn(blocks_[*index].contents)) {
    blocks_[*index].holders.push_back(holder);
  } else if (liesIn(bootImage(thread_.vm).bytes())) {
    inImage_.push_back(holder);
  } else if (address != 0 && isInstanceOf(object, jdk::kDirectBuffer) &&
             getField(object, jdk::kBufferCapacity) != 0) {
    refuseToSave("a buffer over a mapped file, or over memory that is not its own");
  }
}

// With Unsafe, a library can keep a copy of a buffer's address. Only the JDK's own fields are known to be
// such.
void HeldResources::refuseCopiedAddresses() const {
  if (blocks_.empty() || !thread_.vm.config().grants.rawMemory) return;
  const NoSafepointScope noSafepoint;
  const auto checkFields = [&](const Class& type, Object* object, bool statics) {
    for (const Field& field : type.fields) {
      if (field.type == JavaType::Long && field.access.isStatic() == statics &&
          blockAt(*object->at<int64_t>(field.offset)))
        refuseToSave(
            fmt::format("a direct buffer's address in the field {}.{}", type.javaName(), field.name()));
    }
  };
  thread_.vm.heap().forEachObject([&](Object* object, const Class& type) {
    const Class* mirrored = type.kind == ClassKind::Mirror ? object->vmPointer<Class>() : nullptr;
    if (mirrored != nullptr && !mirrored->isTrusted) checkFields(*mirrored, object, true);
    for (const Class* holder = &type; holder != nullptr && !holder->isTrusted; holder = holder->super)
      checkFields(*holder, object, false);
  });
}

void HeldResources::save(SnapshotWriter& out) const {
  const std::set plugins = thread_.vm.readablePaths().ofPlugins();
  out.put(plugins.size());
  for (const std::string& path : plugins) out.putText(path);
  out.put(files_.size());
  for (const File& file : files_) {
    out.putText(file.path);
    out.put(file.stamp);
    out.put(file.position);
    out.putArray(file.holders);
  }
  out.put(blocks_.size());
  for (const DirectMemory& block : blocks_) {
    out.putArray(block.contents);
    out.putArray(block.holders);
  }
  out.putArray(inImage_);
  out.putArray(streams_);
}

RestoredResources::RestoredResources(JavaThread& thread, SnapshotReader& in) : thread_(thread) {
  for (auto left = in.take<size_t>(); left > 0; --left) thread.vm.readablePaths().addForPlugin(in.takeText());
  files_.resize(in.take<size_t>());
  for (Thing& file : files_)
    file = {.path = in.takeText(),
            .stamp = in.take<std::optional<FileStamp>>(),
            .position = in.take<int64_t>(),
            .holders = takeHolders(in)};
  blocks_.resize(in.take<size_t>());
  for (Thing& block : blocks_)
    block = {.contents = in.takeArray<const uint8_t>(), .holders = takeHolders(in)};
  inImage_ = takeHolders(in);
  for (const auto& [holder, isDeflater, settings] : in.takeArray<HeldResources::Stream>()) {
    streams_.push_back({.holder = {.object = Handle(thread, holder.object), .offset = holder.offset},
                        .isDeflater = isDeflater,
                        .settings = settings});
  }
}

std::vector<RestoredResources::Holder> RestoredResources::takeHolders(SnapshotReader& in) const {
  std::vector<Holder> holders;
  for (const auto [object, offset, distance] : in.takeArray<HeldResources::Holder>())
    holders.push_back({.object = Handle(thread_, object), .offset = offset, .distance = distance});
  return holders;
}

int RestoredResources::reopen(const Thing& file) const {
  const std::string path(file.path);
  const VmConfig& config = thread_.vm.config();
  if (!config.grants.files && !thread_.vm.readablePaths().allows(config, path))
    throw SnapshotError(
        fmt::format("it has {} open, for which this VM lacks the grant DEMI_GRANT_FILES", path));
  const CallResult opened = makeDescriptor(
      thread_, FileKind::Unknown, [&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); });
  if (opened.failed()) throw SnapshotError(fmt::format("{}: {}", path, errorText(opened.error)));
  const auto descriptor = static_cast<int>(opened.value);
  if (struct stat status{};
      file.stamp && (fstat(descriptor, &status) != 0 || !file.stamp->matches(FileStamp::of(status))))
    throw SnapshotError(fmt::format("{} has changed since it was saved", path));
  if (file.position != 0) lseek(descriptor, file.position, SEEK_SET);
  return descriptor;
}

// The holders are reachable from here, so no cleaner runs on one while it still has what was saved.
void RestoredResources::acquire() const {
  for (const Thing& file : files_) {
    const int descriptor = reopen(file);
    for (const Holder& holder : file.holders) holder.object.set(holder.offset, descriptor);
  }
  const auto pointInto = [](const void* memory, std::span<const Holder> holders) {
    for (const auto& [object, offset, distance] : holders)
      object.set(offset, addressOf(memory) + static_cast<int64_t>(distance));
  };
  for (const Thing& block : blocks_) {
    void* memory = thread_.vm.nativeBlocks().reallocate(thread_, nullptr, block.contents.size());
    if (memory == nullptr)
      throw SnapshotError("its direct buffers do not fit in this VM's limit on direct memory");
    std::ranges::copy(block.contents, static_cast<uint8_t*>(memory));
    pointInto(memory, block.holders);
  }
  pointInto(bootImage(thread_.vm).bytes().data(), inImage_);
  for (const auto& [holder, isDeflater, settings] : streams_) {
    holder.object.set(holder.offset,
                      isDeflater ? newDeflater(thread_, settings.level, settings.strategy, settings.isRaw)
                                 : newInflater(thread_, settings.isRaw));
  }
}

}  // namespace demi
