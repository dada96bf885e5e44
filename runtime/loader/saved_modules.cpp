#include "runtime/loader/saved_modules.h"

#include <vector>

#include "core/base/log.h"
#include "core/base/unsigned5.h"
#include "core/classfile/byte_reader.h"
#include "core/classfile/jimage.h"
#include "runtime/jdk/fit.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/path_properties.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// Thrown only while no saved object can be reached from Java.
struct Unsuitable {
  std::string reason;
};

constexpr std::string_view kOtherJdk = "they were saved from another JDK";

std::span<const SavedModules> savedModulesOf(const VmConfig& config) {
  return config.savedModules != nullptr ? std::span(config.savedModules, 1) : builtInModules();
}

void checkSettings(const VmConfig& config) {
  if (!config.flags.UseSharedSpaces) throw Unsuitable{"-Xshare:off was given"};
  // Every module option becomes such a property.
  for (const auto& [name, value] : config.properties) {
    if (name.starts_with("jdk.module.") || name == kBootClassPathProperty) throw Unsuitable{name + " is set"};
  }
}

class ModuleRestorer {
 public:
  ModuleRestorer(JavaThread& thread, SavedModules saved)
      : thread_(thread), numbers_(saved.numbers), texts_(saved.texts) {}

  void run() {
    numbers_.read();  // skips the JDK's fingerprint, which findSavedModules has compared
    const auto count = static_cast<int32_t>(numbers_.read());
    entries_ = newObjectArray(thread_, thread_.vm.jdk()[jdk::kObject], 1 + count);
    for (int32_t number = 1; number <= count; ++number) entries_.setElement(number, readEntry(number));
    for (const int32_t number : copies_) readContents(entry(number));
    handOver(entries_.element(1));
  }

 private:
  struct Mention {
    Class* type;
    bool hasCopies = false;
  };

  BareRef entry(uint32_t number) const {
    return entries_.get<BareRef>(Array::kDataOffset + (number * sizeof(Ref)));
  }

  std::string_view readText() {
    const std::string_view text = texts_.substr(0, numbers_.read());
    texts_.remove_prefix(text.size());
    return text;
  }

  Mention& readClass() {
    const uint32_t position = numbers_.read();
    if (position < classes_.size()) return classes_[position];
    Class* type = findClass(thread_, bootLoader(thread_.vm), readText());
    if (type == nullptr || type->file.size() != numbers_.read()) throw Unsuitable{std::string(kOtherJdk)};
    return classes_.emplace_back(type);
  }

  Handle readEntry(int32_t number) {
    const auto kind = static_cast<SavedKind>(numbers_.read());
    if (kind == SavedKind::String) return internString(thread_, readText());
    if (kind == SavedKind::Constant) return readConstant();
    copies_.push_back(number);
    Mention& mention = readClass();
    mention.hasCopies = true;
    Class& type = *mention.type;
    const uint32_t hash = numbers_.read();
    const Handle copy = type.isArray() ? newArray(thread_, type, static_cast<int32_t>(numbers_.read()))
                                       : newInstance(thread_, type);
    copy.object()->hashWord |= hash;
    return copy;
  }

  // The saved tables may have placed it by its identity hash.
  Handle readConstant() {
    Class& holder = *readClass().type;
    initializeClass(thread_, holder);
    const Field* field = holder.findField(readText());
    if (field == nullptr) throw Unsuitable{std::string(kOtherJdk)};
    const auto constant = mirrorOf(thread_, holder).get<Handle>(field->offset);
    const uint32_t hash = numbers_.read();
    const BarePtr header = constant.object();
    if ((header->hashWord & Object::kHashMask) == 0) header->hashWord |= hash;
    if (hash != 0 && (header->hashWord & Object::kHashMask) != hash)
      throw Unsuitable{fmt::format("a constant of {} has been hashed", holder.javaName())};
    return constant;
  }

  void readContents(BareRef copy) {
    const NoSafepointScope noSafepoint;
    Object* object = thread_.heap.decode(copy);
    const Class& type = thread_.heap.classOf(object);
    words_.resize((sizeOf(object, type) - Object::kHeaderSize) / sizeof(uint32_t));
    for (uint32_t& word : words_) word = numbers_.read();
    Ref* contents = object->at<Ref>(Object::kHeaderSize);
    forEachReferenceWord(type, words_.size(), [&](size_t word) {
      if (words_[word] == 0) return;
      const Ref value = entry(words_[word]);
      thread_.heap.store(contents + word, value);
      words_[word] = std::to_underlying(value);
    });
    std::ranges::copy(words_, object->at<uint32_t>(Object::kHeaderSize));
  }

  void handOver(const Handle& roots) {
    for (const auto field : kArchiveFields) {
      if (classOfMirror(mirrorHolding(thread_, field)).isLinked())
        throw Unsuitable{"the class library has begun without them"};
    }
    int32_t next = 0;
    for (const auto field : kArchiveFields) setStatic(thread_, field, roots.element(next++));
    for (; next < roots.length(); next += 2)
      defineModule(thread_, roots.element(next), roots.element(next + 1));
    // Last, because some initializers look in those fields.
    for (const Mention& mention : classes_) {
      if (mention.hasCopies) initializeClass(thread_, *mention.type);
    }
  }

  JavaThread& thread_;
  Unsigned5Reader numbers_;
  std::string_view texts_;
  std::vector<Mention> classes_;
  Handle entries_;  // by number
  std::vector<int32_t> copies_;
  std::vector<uint32_t> words_;
};

}  // namespace

[[gnu::weak]] std::span<const SavedModules> builtInModules() { return {}; }

const SavedModules* findSavedModules(Vm& vm) {
  const std::span all = savedModulesOf(vm.config());
  const std::optional fingerprint = all.empty() ? std::nullopt : jdk::fingerprintOf(bootImage(vm));
  for (const SavedModules& saved : all) {
    if (fingerprint == Unsigned5Reader(saved.numbers).read()) return &saved;
  }
  return nullptr;
}

void restoreSavedModules(JavaThread& thread, const SavedModules* saved) {
  Log& log = thread.vm.log();
  try {
    const VmConfig& config = thread.vm.config();
    checkSettings(config);
    if (savedModulesOf(config).empty()) throw Unsuitable{"this build has none"};
    if (saved == nullptr) throw Unsuitable{std::string(kOtherJdk)};
    ModuleRestorer(thread, *saved).run();
    log.info(LogTag::Cds, "Using the saved modules");
  } catch (const Unsuitable& refusal) {
    log.info(LogTag::Cds, "Not using the saved modules: {}", refusal.reason);
  } catch (const BadImage& error) {
    log.info(LogTag::Cds, "Not using the saved modules: {}", error.what());
  }
}

}  // namespace demi
