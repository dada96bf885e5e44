// A step of the build: boots a VM on each JDK, and writes its modules as the C++ source of builtInModules().
// The format is described in runtime/loader/saved_modules.h. The same JDK always gives the same bytes.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <unordered_map>

#include "core/base/unsigned5.h"
#include "core/classfile/byte_reader.h"
#include "core/model/loader.h"
#include "runtime/jdk/fit.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/saved_modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/java_home.h"
#include "runtime/options/vm_config.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/vm/boot.h"
#include "runtime/vm/whole_vm.h"

namespace demi {
namespace {

// An object that a static final field holds is saved as the name of that field. These classes fill such
// fields from the saved objects, so the objects that they hold must be saved in full.
constexpr std::array kAdopters{jdk::kBuiltinClassLoader, jdk::kClassLoaders, jdk::kModuleLoaderMapper};

// Each of these private methods drops what belongs to one run.
void resetLoader(JavaThread& thread, const Handle& loader) {
  for (const auto reset :
       {jdk::kAppClassLoaderResetArchivedStates, jdk::kBuiltinClassLoaderResetArchivedStates,
        jdk::kSecureClassLoaderResetArchivedStates, jdk::kClassLoaderResetArchivedStates}) {
    LoadedJdk& loaded = thread.vm.jdk();
    if (isInstanceOf(loader, loaded.nameOf(reset).holder) && loaded.find(reset) != nullptr)
      call(thread, reset, loader);
  }
}

Handle gatherRoots(JavaThread& thread) {
  std::vector<Handle> roots;
  for (const auto field : kArchiveFields) {
    roots.push_back(getStatic(thread, field));
    if (!roots.back())
      throw VmError(fmt::format("The class library offers no {}", thread.vm.jdk().nameOf(field).name));
  }
  const Handle& loaders = roots[0];
  for (const auto field : {jdk::kArchivedPlatformLoader, jdk::kArchivedAppLoader})
    resetLoader(thread, getField(loaders, field));
  // This one's method would fail, for it is not parallel capable.
  setField(getField(loaders, jdk::kArchivedBootLoader), jdk::kClassLoaderValueMap, Handle{});

  const Handle modulesByName =
      getField(getField(roots[1], jdk::kArchivedLayer), jdk::kModuleLayerNameToModule);
  const auto toArray = [&](const Handle& collection) {
    return call(thread, jdk::kCollectionToArray, collection);
  };
  const Handle modules = toArray(call(thread, jdk::kMapValues, modulesByName));
  for (int32_t i = 0; i < modules.length(); ++i) {
    roots.push_back(modules.element(i));
    roots.push_back(toArray(call(thread, jdk::kModuleGetPackages, modules.element(i))));
  }
  return newObjectArray(thread, thread.vm.jdk()[jdk::kObject], roots);
}

// What a SavedModules points to.
struct SavedData {
  std::vector<uint8_t> numbers;
  std::string texts;
};

class ModuleSaver {
 public:
  explicit ModuleSaver(JavaThread& thread) : thread_(thread) {
    forEachClass(bootLoader(thread.vm), [&](const Class& holder) {
      if (std::ranges::none_of(kAdopters, [&](jdk::ClassRow adopter) { return adopter.matches(holder); }))
        noteConstantsOf(holder);
    });
  }

  SavedData save(Ref root) {
    const std::optional fingerprint = jdk::fingerprintOf(bootImage(thread_.vm));
    if (!fingerprint) throw VmError("The JDK has no ready-made module descriptors");
    // Each copy that is read adds the entries that it refers to.
    std::vector<uint32_t> contents;
    numberOf(root);
    for (size_t done = 0; done < entries_.size();) {
      const Ref entry = entries_[done++];
      if (kindOf(entry) == SavedKind::Copy)
        std::ranges::copy(contentsOf(entry), std::back_inserter(contents));
    }

    numbers_.write(*fingerprint);
    numbers_.write(entries_.size());
    for (const Ref entry : entries_) writeEntry(entry);
    for (const uint32_t word : contents) numbers_.write(word);
    return {.numbers = {numbers_.bytes().begin(), numbers_.bytes().end()}, .texts = texts_};
  }

 private:
  void noteConstantsOf(const Class& holder) {
    for (const Field& field : holder.fields) {
      const bool isSetOnce = field.access.isFinal() || field.hasJdkAnnotation(jdk::kStable.descriptor());
      if (isSetOnce && field.access.isStatic() && field.type == JavaType::Reference)
        constants_.emplace(mirrorOf(thread_, holder).get<Ref>(field.offset), &field);
    }
  }

  SavedKind kindOf(Ref entry) const {
    if (&thread_.heap.classOf(entry) == &thread_.vm.jdk()[jdk::kString]) return SavedKind::String;
    return constants_.contains(entry) ? SavedKind::Constant : SavedKind::Copy;
  }

  uint32_t numberOf(Ref object) {
    const auto [place, isNew] = entryNumbers_.emplace(object, entries_.size() + 1);
    if (isNew) entries_.push_back(object);
    return place->second;
  }

  std::vector<uint32_t> contentsOf(Ref entry) {
    Object* object = thread_.heap.decode(entry);
    const Class& type = thread_.heap.classOf(object);
    if (type.kind == ClassKind::Mirror || type.kind == ClassKind::Reference || type.hasFinalizer ||
        type.isHidden || !type.loader->isBoot()) {
      throw VmError(fmt::format("The modules refer to a {}, which cannot be copied", type.javaName()));
    }
    std::vector words(object->at<uint32_t>(Object::kHeaderSize), object->at<uint32_t>(sizeOf(object, type)));
    forEachReferenceWord(type, words.size(), [&](size_t word) {
      if (words[word] != 0) words[word] = numberOf(Ref{words[word]});
    });
    // Each VM makes its own Loader for it.
    if (type.kind == ClassKind::ClassLoader)
      std::fill_n(words.begin(), sizeof(Loader*) / sizeof(uint32_t), 0);
    return words;
  }

  void writeText(std::string_view text) {
    numbers_.write(text.size());
    texts_ += text;
  }

  void writeClass(const Class& type) {
    const auto [place, isNew] = classPositions_.emplace(&type, classPositions_.size());
    numbers_.write(place->second);
    if (!isNew) return;
    writeText(type.name);
    numbers_.write(type.file.size());
  }

  void writeEntry(Ref entry) {
    const Handle object(thread_, entry);
    const SavedKind kind = kindOf(entry);
    numbers_.write(std::to_underlying(kind));
    if (kind == SavedKind::String) return writeText(toModifiedUtf8(thread_, object));
    if (kind == SavedKind::Constant) {
      writeClass(*constants_.at(entry)->holder);
      writeText(constants_.at(entry)->name());
    } else {
      writeClass(object.type());
    }
    numbers_.write(object.object()->hashWord & Object::kHashMask);
    if (kind == SavedKind::Copy && object.type().isArray()) numbers_.write(object.length());
  }

  NoSafepointScope noSafepoint_;
  JavaThread& thread_;
  std::unordered_map<Ref, const Field*> constants_;
  std::vector<Ref> entries_;
  std::unordered_map<Ref, uint32_t> entryNumbers_;
  std::unordered_map<const Class*, uint32_t> classPositions_;
  Unsigned5Writer numbers_;
  std::string texts_;
};

std::string initializerOf(SavedModules saved) {
  const auto literal = [](Bytes bytes) { return fmt::format(R"("\{:o}")", fmt::join(bytes, "\\")); };
  return fmt::format("{{asBytes({{{}, {}}}), {{{}, {}}}}}", literal(saved.numbers), saved.numbers.size(),
                     literal(asBytes(saved.texts)), saved.texts.size());
}

std::string sourceOf(std::span<const std::string> initializers) {
  if (initializers.empty()) return "";
  return fmt::format(R"(#include "core/classfile/byte_reader.h"
#include "runtime/loader/saved_modules.h"

std::span<const demi::SavedModules> demi::builtInModules() {{
  static const SavedModules kAll[]{{{}}};
  return kAll;
}}
)",
                     fmt::join(initializers, ",\n"));
}

VmConfig configFor(const std::string& javaHome) {
  VmConfig config;
  config.flags.JavaHome = javaHome;
  chooseJdk(config);
  config.flags.UseCompiler = false;
  config.flags.MaxHeapSize = 64 * kMB;
  config.iterationSeed = 1;
  return config;
}

void withBootedVm(VmConfig config, FunctionRef<void(JavaThread&)> use) {
  WholeVm vm(std::move(config));
  JavaThread& thread = vm.boot();
  std::optional<std::string> problem;
  try {
    use(thread);
  } catch (const VmError& error) {
    problem = error.what();
  } catch (const PendingException&) {
    problem = "The class library threw " + takePendingException(thread).type().javaName();
  }
  vm.threadProtocol().detach(thread);
  if (problem) throw VmError(*problem);
}

std::string bootAndSave(const std::string& javaHome) {
  std::string source;
  VmConfig config = configFor(javaHome);
  config.isSavingModules = true;
  withBootedVm(std::move(config), [&](JavaThread& thread) {
    const Handle roots = gatherRoots(thread);
    const SavedData data = ModuleSaver(thread).save(roots.ref());
    const SavedModules saved{.numbers = data.numbers, .texts = data.texts};
    // Some update of the JDK may not take them back, and it is better to learn that now.
    VmConfig trial = configFor(javaHome);
    trial.savedModules = &saved;
    withBootedVm(std::move(trial), [](JavaThread& /*thread*/) {});
    source = initializerOf(saved);
  });
  return source;
}

}  // namespace
}  // namespace demi

// Arguments: the file to write, and optionally the JDKs, of which the first is the build's own.
int main(int argc, char** argv) try {
  if (argc < 2) return 2;
  std::ofstream file(argv[1]);
  std::vector<std::string> homes(argv + 2, argv + argc);
  if (homes.empty()) homes.emplace_back();
  std::vector<std::string> initializers;
  for (const std::string& home : homes) {
    try {
      initializers.push_back(demi::bootAndSave(home));
    } catch (const demi::VmError& error) {
      if (&home == &homes.front() && dynamic_cast<const demi::JdkMisfit*>(&error) != nullptr) {
        // What is being built would not start at all.
        fmt::print(stderr, "error: {}\n", error.what());
        return 1;
      }
      fmt::print(stderr, "warning: Demi will start without saved modules, and so more slowly{}{}. {}\n",
                 home.empty() ? "" : ", on ", home, error.what());
    }
  }
  file << demi::sourceOf(initializers);
  return file.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
