#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/base/bits.h"
#include "core/model/class.h"
#include "runtime/jdk/rows.h"

// The boot's second phase builds the same few thousand objects every time: the boot layer with its modules,
// and the built-in class loaders. So the build runs it once (runtime/module_saver), and links the objects in.
//
// The class library is made for this. It looks in two static fields, and where it finds objects there it
// adopts them and adds whatever differs between runs, such as the class path. Nothing is saved that depends
// on a flag, a property, the environment or an address.
//
// The format is a stream of UNSIGNED5 numbers, in which a text is its length and its bytes lie apart:
//
//   the JDK's fingerprint, and how many entries there are
//   each entry: its SavedKind, and what that says
//   for each that is a Copy, all the words after its header, with entries' numbers for references
//
// Entries count from 1, so 0 is null. A class is its position among those mentioned so far, followed at the
// first mention by its name and the size of its file. The first entry is an Object[] that holds the values of
// kArchiveFields, and then each module followed by an array of its packages.
namespace demi {

class JavaThread;
class Vm;

struct SavedModules {
  Bytes numbers;
  std::string_view texts;
};

enum class SavedKind : uint8_t {
  Copy,      // its class, its identity hash, and an array's length
  String,    // its text
  Constant,  // the value of a static field that is set once, which may be compared by identity: class, name
             // and hash
};

// Where the class library looks for the saved objects.
inline constexpr std::array kArchiveFields{jdk::kArchivedClassLoadersInstance,
                                           jdk::kArchivedBootLayerInstance};

// Gives `visit` the position of each reference among the words after an object's header.
template <class Visitor>
void forEachReferenceWord(const Class& type, size_t wordCount, Visitor visit) {
  const auto wordAt = [](uint32_t offset) -> size_t { return (offset - Object::kHeaderSize) / sizeof(Ref); };
  if (type.kind == ClassKind::ReferenceArray) {
    for (size_t word = wordAt(Array::kDataOffset); word < wordCount; ++word) visit(word);
  }
  for (const ReferenceRun& run : type.references) {
    for (uint32_t i = 0; i < run.count; ++i) visit(wordAt(run.offset) + i);
  }
}

// One set for each JDK that the build has saved, and none in a program that it has linked none into.
std::span<const SavedModules> builtInModules();

// Those that were saved from the very JDK that this VM runs on, or nullptr.
const SavedModules* findSavedModules(Vm& vm);

// Just before the second phase. Leaves all the work to that if the saved modules do not suit this VM.
// `saved` is what findSavedModules has returned.
void restoreSavedModules(JavaThread& thread, const SavedModules* saved);

}  // namespace demi
