#include "runtime/invoke/concatenation.h"

#include "core/classfile/modified_utf8.h"
#include "runtime/invoke/shortcuts.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr uint32_t kMaxConcatSlots = 200;
// One constant can be named any number of times, so the text could be far larger than the class.
constexpr size_t kMaxConcatConstants = 256;
constexpr char kArgumentTag = '\1';
constexpr char kConstantTag = '\2';

// What StringConcatHelper has for one type of piece: `mix` measures it, and `prepend` stores it.
struct PieceHelpers {
  jdk::MethodRow mix;
  jdk::MethodRow prepend;
  jdk::MethodRow prependWithPrefix;  // the only form in 25, which stores a text before the piece too
};

PieceHelpers helpersFor(JavaType type) {
  switch (type) {
    case JavaType::Boolean:
      return {.mix = jdk::kConcatMixBoolean,
              .prepend = jdk::kConcatPrependBoolean,
              .prependWithPrefix = jdk::kConcatPrefixBoolean};
    case JavaType::Char:
      return {.mix = jdk::kConcatMixChar,
              .prepend = jdk::kConcatPrependChar,
              .prependWithPrefix = jdk::kConcatPrefixChar};
    case JavaType::Int:
      return {.mix = jdk::kConcatMixInt,
              .prepend = jdk::kConcatPrependInt,
              .prependWithPrefix = jdk::kConcatPrefixInt};
    case JavaType::Long:
      return {.mix = jdk::kConcatMixLong,
              .prepend = jdk::kConcatPrependLong,
              .prependWithPrefix = jdk::kConcatPrefixLong};
    default:
      return {.mix = jdk::kConcatMixString,
              .prepend = jdk::kConcatPrependString,
              .prependWithPrefix = jdk::kConcatPrefixString};
  }
}

// Texts, and nothing where an argument goes.
using Recipe = std::vector<std::optional<std::string_view>>;

std::optional<Recipe> parseRecipe(const BootstrapSite& site) {
  const ConstantPool& pool = site.caller.pool;
  if (!site.hasArgument(0, ConstantTag::String) || site.arguments.size() > kMaxConcatConstants)
    return std::nullopt;
  Recipe recipe;
  size_t nextConstant = 1;
  uint32_t arguments = 0;
  for (std::string_view rest = pool.string(site.arguments[0]); !rest.empty();) {
    size_t length = 1;
    if (rest[0] == kArgumentTag) {
      recipe.emplace_back();
      ++arguments;
    } else if (rest[0] == kConstantTag) {
      if (!site.hasArgument(nextConstant, ConstantTag::String)) return std::nullopt;
      recipe.emplace_back(pool.string(site.arguments[nextConstant++]));
    } else {
      length = std::min(rest.find_first_of("\1\2"), rest.size());
      recipe.emplace_back(rest.substr(0, length));
    }
    rest.remove_prefix(length);
  }
  if (nextConstant != site.arguments.size()) return std::nullopt;
  if (arguments != MethodDescriptor(site.descriptor).parameterCount()) return std::nullopt;
  return recipe;
}

std::optional<Recipe> recipeOf(const BootstrapSite& site) {
  if (site.uses(jdk::kMakeConcatWithConstants)) {
    return parseRecipe(site);
  }
  if (site.arguments.empty() && site.uses(jdk::kMakeConcat)) {
    return Recipe(MethodDescriptor(site.descriptor).parameterCount());
  }
  return std::nullopt;
}

void emitRecipe(GeneratedCode& code, const Recipe& recipe, const MethodDescriptor& descriptor) {
  Concatenation concatenation(code, descriptor.parameterSlots());
  MethodDescriptor::Iterator parameter = descriptor.begin();
  uint32_t local = 0;
  for (const std::optional<std::string_view>& text : recipe) {
    if (text) {
      concatenation.addText(*text);
      continue;
    }
    code.load(typeOfDescriptor(*parameter), local);
    local += slotsOf(typeOfDescriptor(*parameter));
    concatenation.addValue(*parameter);
    ++parameter;
  }
  concatenation.returnString();
}

}  // namespace

void Concatenation::addText(std::string_view text) {
  if (text.empty()) return;
  pieces_.push_back({.text = text});
  for (const char16_t unit : toUtf16(text)) {
    ++lengthAndCoder_;
    if (unit > UINT8_MAX) lengthAndCoder_ |= int64_t{1} << jdk::kConcatCoderShift;
  }
}

void Concatenation::addValue(std::string_view descriptor) {
  const JavaType type = prepareValue(descriptor);
  code_.store(type, nextLocal_);
  pieces_.push_back({.type = type, .local = nextLocal_});
  nextLocal_ += slotsOf(type);
}

// Leaves something that the helpers can measure: a boolean, char, int, long, or a String that is not null.
JavaType Concatenation::prepareValue(std::string_view descriptor) {
  const JavaType type = typeOfDescriptor(descriptor);
  if (descriptor == jdk::kString.descriptor()) {
    const CodeBuilder::BytecodeLabel present = code_.newLabel();
    code_.emit(Bytecode::Dup);
    code_.branch(Bytecode::Ifnonnull, present);
    code_.emit(Bytecode::Pop);
    code_.pushString("null");
    code_.bind(present);
  } else if (type == JavaType::Reference) {
    code_.callJdk(jdk::kConcatStringOf);
  } else if (isFloating(type)) {
    type == JavaType::Float ? code_.callJdk(jdk::kStringOfFloat) : code_.callJdk(jdk::kStringOfDouble);
  } else {
    return type == JavaType::Byte || type == JavaType::Short ? JavaType::Int : type;
  }
  return JavaType::Reference;
}

JavaType Concatenation::push(const Piece& piece) {
  if (piece.text.empty()) {
    code_.load(piece.type, piece.local);
  } else if (piece.text.size() == 1) {
    // Storing one character costs less than copying a string.
    code_.pushInt(piece.text[0]);
    return JavaType::Char;
  } else {
    code_.pushString(piece.text);
  }
  return piece.type;
}

void Concatenation::measure() {
  code_.pushLong(lengthAndCoder_);
  for (const Piece& piece : pieces_) {
    if (!piece.text.empty()) continue;
    code_.callJdk(helpersFor(push(piece)).mix);
  }
}

// Puts a new array below the length and coder. The helper allocates reflectively, so it is called
// only to report a size that has overflowed.
void Concatenation::allocate(uint32_t buffer) {
  const uint32_t measured = buffer + 1;
  const CodeBuilder::BytecodeLabel fits = code_.newLabel();
  code_.store(JavaType::Long, measured);
  code_.load(JavaType::Long, measured);
  code_.emit(Bytecode::L2i);
  code_.load(JavaType::Long, measured);
  code_.pushInt(jdk::kConcatCoderShift);
  code_.emit(Bytecode::Lshr);
  code_.emit(Bytecode::L2i);
  code_.emit(Bytecode::Ishl);
  code_.emit(Bytecode::Dup);
  code_.branch(Bytecode::Ifge, fits);
  code_.load(JavaType::Long, measured);
  code_.callJdk(jdk::kConcatNewArray);
  code_.emit(Bytecode::Pop);
  code_.bind(fits);
  code_.newArray("B");
  code_.emit(Bytecode::Dup);
  code_.store(JavaType::Reference, buffer);
  code_.load(JavaType::Long, measured);
}

void Concatenation::returnString() {
  const uint32_t buffer = nextLocal_;
  const bool takesPrefix = code_.thread().vm.jdk().isAtLeast(jdk::Version::Jdk25);
  measure();
  allocate(buffer);
  for (size_t left = pieces_.size(); left > 0; --left) {
    code_.load(JavaType::Reference, buffer);
    const PieceHelpers helpers = helpersFor(push(pieces_[left - 1]));
    if (!takesPrefix) {
      code_.callJdk(helpers.prepend);
      continue;
    }
    const std::string_view prefix = left > 1 ? pieces_[left - 2].text : "";
    if (!prefix.empty()) --left;
    code_.pushString(prefix);
    code_.callJdk(helpers.prependWithPrefix);
  }
  code_.callJdk(jdk::kConcatNewString);
  code_.returnValue(JavaType::Reference);
}

std::optional<LinkedCall> linkConcatenation(JavaThread& thread, const BootstrapSite& site) {
  const std::optional<Recipe> recipe = recipeOf(site);
  const MethodDescriptor descriptor(site.descriptor);
  if (!recipe || descriptor.result() != jdk::kString.descriptor() ||
      descriptor.parameterSlots() > kMaxConcatSlots) {
    return std::nullopt;
  }
  resolveSignature(thread, site.caller, site.descriptor);

  GeneratedClass generated(thread, site.caller, "$$Concat");
  GeneratedCode code(generated);
  emitRecipe(code, *recipe, descriptor);
  generated.writer().addMethod(GeneratedClass::kLinkAccess, GeneratedClass::kLinkName, site.descriptor, code);
  return LinkedCall{.target = &generated.define().methods.front()};
}

}  // namespace demi
