#include "runtime/snapshot/fresh_properties.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "gc/heap.h"
#include "runtime/jdk/fresh.h"
#include "runtime/natives/internal/system_props.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/path_properties.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/instances.h"
#include "runtime/snapshot/origin.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

constexpr std::array kPrintStreams{jdk::kSystemOut, jdk::kSystemErr};

bool hasBeenInitialized(const Vm& vm, jdk::ClassRow row) {
  const Class* type = vm.jdk().find(row);
  return type != nullptr && type->isInitialized();
}

void initializeAgain(JavaThread& thread, jdk::ClassRow row) {
  if (!hasBeenInitialized(thread.vm, row)) return;
  if (Method* initializer = thread.vm.jdk()[row].findMethod("<clinit>", "()V")) call(thread, *initializer);
}

// So that all who have kept a standard stream have the new one.
void copyFields(const Handle& from, const Handle& to) {
  const HeapAccess& heap = from.thread().heap;
  const NoSafepointScope noSafepoint;
  for (const Class* type = &from.type(); type != nullptr; type = type->super) {
    for (const Field& field : type->fields) {
      if (field.access.isStatic()) continue;
      storeValue(heap, to.ref(), field.offset, field.type, false,
                 loadValue(heap, from.ref(), field.offset, field.type, false));
    }
  }
}

class Refresher {
 public:
  Refresher(JavaThread& thread, const Origin& origin) : thread_(thread), vm_(thread.vm), origin_(origin) {}

  void run() {
    if (!patchProperties()) replaceProperties();
    for (const std::string& name : changed_) publish(name);
    // What the program has set itself stays, unless this run gives that property or differs in it.
    for (const auto& [name, value] : vm_.config().properties) {
      if (!origin_.isBoot && !changed_.contains(name) && !name.starts_with(jdk::kModulePropertyPrefix))
        publish(name);
    }
    // Only here may compiled code have taken a value that changes for a constant.
    if (changed_.contains(jdk::kEncodingProperty)) {
      vm_.tiering().savedCode().drop();
      setStatic(thread_, jdk::kDefaultCharset, Handle());
    }
    const bool hasMoved = changed_.contains(jdk::kWorkingFolderProperty) ||
                          vm_.config().properties.contains(std::string(jdk::kWorkingFolderProperty));
    if (!std::ranges::all_of(changed_, jdk::isOfCommand)) initializeAgain(thread_, jdk::kStaticProperty);
    if (hasMoved) {
      moveFileSystems();
      initializeAgain(thread_, jdk::kFilePermission);
    }
    if (std::ranges::any_of(changed_, jdk::isLibraryPath)) initializeAgain(thread_, jdk::kLibraryPaths);
    if (changed_.contains(jdk::kTemporaryFolderProperty)) {
      for (const auto row : {jdk::kTempDirectory, jdk::kTempFileHelper}) initializeAgain(thread_, row);
    }
    for (const auto row : {jdk::kProcessEnvironment, jdk::kProcessHandle, jdk::kRemoteUid, jdk::kRemoteVmId})
      initializeAgain(thread_, row);
    if (hasBeenInitialized(vm_, jdk::kDeleteOnExit)) {
      if (const Handle files = getStatic(thread_, jdk::kFilesToDelete))
        call(thread_, jdk::kHashSetClear, files);
    }
    refreshLocale();
    refreshTimeZone();
    refreshStreams();
    refreshClassPath();
    refreshDirectMemory();
  }

 private:
  void refreshDirectMemory() const {
    const size_t given = vm_.flags().MaxDirectMemorySize;
    const auto most = static_cast<int64_t>(given != 0 ? given : vm_.heap().maxBytes());
    setStatic(thread_, jdk::kMostDirectMemory, most);
    if (!hasBeenInitialized(vm_, jdk::kNioBits)) return;
    setStatic(thread_, jdk::kNioBitsHasLimit, false);
    if (getField(getStatic(thread_, jdk::kNioBitsCapacity), jdk::kAtomicLongValue) > most)
      throw SnapshotError("its direct buffers do not fit in this VM's limit on direct memory");
  }

  Handle valueOf(std::string_view name) const {
    return call(thread_, jdk::kMapGet, getStatic(thread_, jdk::kFirstProperties),
                newStringFromUtf8(thread_, name));
  }

  void publish(std::string_view name) const {
    if (std::ranges::count(jdk::kHiddenProperties, name) != 0) return;
    const Handle visible = getStatic(thread_, jdk::kSystemProperties);
    const Handle key = newStringFromUtf8(thread_, name);
    const Handle value = valueOf(name);
    value ? call(thread_, jdk::kMapPut, visible, key, value) : call(thread_, jdk::kMapRemove, visible, key);
  }

  // Having the class library make them all again takes as long as the rest of the start. That is not needed
  // unless one of those that differ has a bearing on another, or goes back to its default.
  bool patchProperties() {
    const PropertySources& sources = gatherPropertySources(thread_);
    const auto isStillGiven = [&](const Origin::Property& saved) {
      return sources.ofVm.contains(saved.name);
    };
    if (describePlatform(sources) != origin_.platform ||
        !std::ranges::all_of(origin_.propertiesOfVm, isStillGiven))
      return false;
    std::vector<Origin::Property> changes;
    for (const auto& [name, value] : sources.ofVm) {
      const auto saved = std::ranges::find(origin_.propertiesOfVm, name, &Origin::Property::name);
      const bool wasGiven = saved != origin_.propertiesOfVm.end();
      if (wasGiven && saved->value == value) continue;
      if (jdk::bearsOnOthers(name) || (!wasGiven && origin_.property(name))) return false;
      changes.push_back({.name = name, .value = value});
    }
    if (!sources.ofVm.contains(jdk::kWorkingFolderProperty) &&
        origin_.property(jdk::kWorkingFolderProperty) != sources.workingFolder)
      changes.push_back({.name = jdk::kWorkingFolderProperty, .value = sources.workingFolder});
    const Handle first = getStatic(thread_, jdk::kFirstProperties);
    for (const auto& [name, value] : changes) {
      const Handle key = newStringFromUtf8(thread_, name);
      const Handle text = newStringFromUtf8(thread_, value);
      call(thread_, jdk::kMapPut, first, key, text);
      changed_.emplace(name);
    }
    return true;
  }

  void replaceProperties() {
    const Handle first = call(thread_, jdk::kInitProperties);
    call(thread_, jdk::kAddVersionProperties, first);
    setStatic(thread_, jdk::kFirstProperties, first);
    const PropertyMap properties = readProperties(thread_, first);
    for (const auto& [name, value] : origin_.properties) {
      const auto now = properties.find(name);
      if (now == properties.end() || toUtf8(thread_, now->second) != value) changed_.emplace(name);
    }
    for (const auto& [name, value] : properties) {
      if (!origin_.property(name)) changed_.insert(name);
    }
  }

  void moveFileSystems() const {
    const Handle folder = valueOf(jdk::kWorkingFolderProperty);
    if (hasBeenInitialized(vm_, jdk::kFile))
      setField(getStatic(thread_, jdk::kFileSystemOfFiles), jdk::kIoFileSystemFolder, folder);
    if (!hasBeenInitialized(vm_, jdk::kDefaultFileSystemProvider)) return;
    const Handle system = call(thread_, jdk::kBuiltInFileSystem);
    call(thread_, jdk::kNewNioFileSystem, system, getField(system, jdk::kNioFileSystemProvider), folder);
  }

  void refreshLocale() const {
    const auto mayBeOfLocale = [](std::string_view name) {
      return name.starts_with(jdk::kUserPropertyPrefix) && name != jdk::kWorkingFolderProperty &&
             name != jdk::kTimeZoneProperty;
    };
    if (!hasBeenInitialized(vm_, jdk::kLocale) || std::ranges::none_of(changed_, mayBeOfLocale) ||
        hasRun(vm_.jdk()[jdk::kLocale], jdk::kSetDefaultLocale))
      return;
    setStatic(thread_, jdk::kDefaultLocale, call(thread_, jdk::kLocaleOfProperties));
    for (const auto field : {jdk::kDefaultDisplayLocale, jdk::kDefaultFormatLocale})
      setStatic(thread_, field, Handle());
  }

  // The class library has written what it found to the property. A zone that the program has chosen stays.
  void refreshTimeZone() const {
    if (!hasBeenInitialized(vm_, jdk::kTimeZone)) return;
    if (!hasRun(vm_.jdk()[jdk::kTimeZone], jdk::kSetDefaultTimeZone))
      setStatic(thread_, jdk::kDefaultTimeZone, Handle());
    publish(jdk::kTimeZoneProperty);
  }

  // True if the program had closed it.
  static bool reopen(const Handle& descriptor, int number) {
    const bool wasClosed = getField(descriptor, jdk::kFileDescriptorNumber) != number;
    if (wasClosed) setField(descriptor, jdk::kFileDescriptorNumber, number);
    if (wasClosed) setField(descriptor, jdk::kFileDescriptorIsClosed, false);
    return wasClosed;
  }

  void refreshStreams() const {
    const bool hasOwnClasses = vm_.jdk().isAtLeast(jdk::Version::Jdk25);
    if (const Handle input = getStatic(thread_, jdk::kInputDescriptor); reopen(input, STDIN_FILENO)) {
      const Handle file = hasOwnClasses ? construct(thread_, jdk::kNewStandardInput, input)
                                        : construct(thread_, jdk::kNewFileInputStream, input);
      const Handle stream = construct(thread_, jdk::kNewBufferedInputStream, file);
      copyFields(stream, Handle(thread_, *vm_.firstStreams().in));
    }
    for (const bool isError : {false, true}) {
      const std::string_view encoding = jdk::encodingPropertyOf(isError, vm_.jdk().version());
      const Handle old(thread_, *vm_.firstStreams().outAndErr[isError ? 1 : 0]);
      const Handle output = getStatic(thread_, isError ? jdk::kErrorDescriptor : jdk::kOutputDescriptor);
      if (!reopen(output, isError ? STDERR_FILENO : STDOUT_FILENO) && !changed_.contains(encoding) &&
          !changed_.contains(jdk::kEncodingProperty) && !getField(old, jdk::kPrintStreamHasTrouble) &&
          !getField(old, jdk::kPrintStreamIsClosing))
        continue;
      const Handle file = hasOwnClasses ? construct(thread_, jdk::kNewStandardOutput, output)
                                        : construct(thread_, jdk::kNewFileOutputStream, output);
      copyFields(call(thread_, jdk::kSystemNewPrintStream, file, valueOf(encoding)), old);
      // Its text goes through an encoder and back to itself.
      setField(getField(getField(old, jdk::kPrintStreamWriter), jdk::kWriterEncoder), jdk::kEncoderOutput,
               old);
    }
  }

  void refreshClassPath() const {
    const Handle loader = getStatic(thread_, jdk::kBuiltinAppLoader);
    if (origin_.isBoot && !changed_.contains(kClassPathProperty)) return;
    if (origin_.isBoot || origin_.hasUnusedClassPath()) {
      setField(loader, jdk::kBuiltinClassPath,
               construct(thread_, jdk::kNewUrlClassPath, valueOf(kClassPathProperty), false));
      return;
    }
    const Handle path = getField(loader, jdk::kBuiltinClassPath);
    for (const std::string& entry : path ? origin_.addedClassPath(vm_.config()) : std::vector<std::string>())
      call(thread_, jdk::kUrlClassPathAddFile, path, newStringFromUtf8(thread_, entry));
  }

  JavaThread& thread_;
  Vm& vm_;
  const Origin& origin_;
  std::set<std::string, std::less<>> changed_;
};

}  // namespace

void FirstStreams::note(JavaThread& thread) {
  RootTable& roots = thread.vm.globalRoots();
  in = roots.add(getStatic(thread, jdk::kSystemIn).ref());
  for (size_t i = 0; i < outAndErr.size(); ++i)
    outAndErr[i] = roots.add(getStatic(thread, kPrintStreams[i]).ref());
}

void FirstStreams::flush(JavaThread& thread) const {
  for (const Ref* stream : outAndErr) call(thread, jdk::kPrintStreamFlush, Handle(thread, *stream));
}

void FirstStreams::save(JavaThread& thread, SnapshotWriter& out) const {
  // What has been read ahead was this run's input.
  const Handle input(thread, *in);
  setSavedField(out, input, jdk::kBufferedInputPosition, 0);
  setSavedField(out, input, jdk::kBufferedInputCount, 0);
  setSavedField(out, input, jdk::kBufferedInputMark, -1);
  for (const Ref* stream : {in, outAndErr[0], outAndErr[1]}) out.put(*stream);
}

void FirstStreams::restore(JavaThread& thread, SnapshotReader& reader) {
  in = thread.vm.globalRoots().add(reader.take<SavedRef>());
  for (const SavedRef*& stream : outAndErr) stream = thread.vm.globalRoots().add(reader.take<SavedRef>());
}

PropertyMap readProperties(JavaThread& thread, const Handle& map) {
  PropertyMap properties;
  const Handle table = getField(map, jdk::kHashMapTable);
  for (int32_t i = 0; i < table.length(); ++i) {
    for (Handle node = table.element(i); node; node = getField(node, jdk::kHashMapNodeNext)) {
      if (const Handle value = getField(node, jdk::kHashMapNodeValue))
        properties.emplace(toUtf8(thread, getField(node, jdk::kHashMapNodeKey)), value);
    }
  }
  return properties;
}

void refreshProperties(JavaThread& thread, const Origin& origin) { Refresher(thread, origin).run(); }

void refreshThreadIds(JavaThread& thread) { initializeAgain(thread, jdk::kThreadIdentifiers); }

void forgetArguments(const Instances& instances, const SnapshotWriter& out) {
  instances.forEach(jdk::kVmManagement,
                    [&](const Handle& bean) { clearSavedField(out, bean, jdk::kVmManagementArguments); });
}

}  // namespace demi
