// A switch with patterns asks its site for the position of the first label that the selector matches, from a
// given position on. That is 0 at first, and the one after a case whose guard or nested pattern has failed.
// The answer is the number of labels if none matches, and -1 for null.
#include <algorithm>
#include <variant>

#include "core/classfile/names.h"
#include "runtime/invoke/generated_class.h"
#include "runtime/invoke/shortcuts.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

struct EnumLabel {
  Class* type;
  std::string_view name;

  bool operator==(const EnumLabel&) const = default;
};
using SwitchLabel = std::variant<Class*, EnumLabel, std::string_view, int32_t>;

bool isEnum(const Class& type) {
  return type.access.hasAny(AccessFlags::kEnum) && type.super != nullptr && jdk::kEnum.matches(*type.super);
}

class LabelReader {
 public:
  LabelReader(JavaThread& thread, const BootstrapSite& site, Class& selector)
      : thread_(thread), caller_(site.caller), pool_(site.caller.pool), selector_(selector) {}

  std::optional<SwitchLabel> ofTypeSwitch(uint16_t index) const {
    const ConstantTag tag = pool_.tag(index);
    if (selector_.isPrimitive()) return tag == ConstantTag::Dynamic ? ownPrimitiveAt(index) : std::nullopt;
    switch (tag) {
      case ConstantTag::Class: return &resolveClass(thread_, caller_, index);
      case ConstantTag::String: return pool_.string(index);
      case ConstantTag::Integer: return static_cast<int32_t>(pool_.bits32(index));
      case ConstantTag::Dynamic: return enumDescriptionAt(index);
      default: return std::nullopt;
    }
  }

  std::optional<SwitchLabel> ofEnumSwitch(uint16_t index) const {
    if (pool_.tag(index) == ConstantTag::String) return constantOf(selector_, pool_.string(index));
    if (pool_.tag(index) != ConstantTag::Class || &resolveClass(thread_, caller_, index) != &selector_)
      return std::nullopt;
    return &selector_;
  }

 private:
  static std::optional<SwitchLabel> constantOf(Class& type, std::string_view name) {
    if (!isEnum(type) || name.empty() || name.find_first_of(".;[/<>") != std::string_view::npos)
      return std::nullopt;
    return EnumLabel{.type = &type, .name = name};
  }

  // Without previews, a primitive can only be matched against its own type.
  std::optional<SwitchLabel> ownPrimitiveAt(uint16_t index) const {
    const BootstrapSite constant(caller_, index);
    const char descriptor = descriptorOf(selector_.elementType);
    if (!constant.uses(jdk::kPrimitiveClassConstant) || !constant.arguments.empty() ||
        constant.descriptor != jdk::kClass.descriptor() || constant.name != std::string_view(&descriptor, 1))
      return std::nullopt;
    return &selector_;
  }

  // javac writes E.A as EnumDesc.of(ClassDesc.of("E"), "A"), where each call is a dynamic constant.
  std::optional<SwitchLabel> enumDescriptionAt(uint16_t index) const {
    const BootstrapSite constant(caller_, index);
    if (!constant.uses(jdk::kInvokeForConstant) || constant.descriptor != jdk::kEnumDesc.descriptor() ||
        constant.arguments.size() != 3 || !constant.passes(0, jdk::kEnumDescOf) ||
        !constant.hasArgument(1, ConstantTag::Dynamic) || !constant.hasArgument(2, ConstantTag::String))
      return std::nullopt;
    const BootstrapSite named(caller_, constant.arguments[1]);
    if (!named.uses(jdk::kInvokeForConstant) || named.descriptor != jdk::kClassDesc.descriptor() ||
        named.arguments.size() != 2 || !named.passes(0, jdk::kClassDescOf, true) ||
        !named.hasArgument(1, ConstantTag::String))
      return std::nullopt;
    Class* type = usableClassNamed(std::string(pool_.string(named.arguments[1])));
    return type != nullptr ? constantOf(*type, pool_.string(constant.arguments[2])) : std::nullopt;
  }

  // A label whose class is missing is no error, but only never matches, and the JDK sees to that.
  Class* usableClassNamed(std::string name) const {
    if (name.find_first_of("/[") != std::string::npos) return nullptr;
    std::ranges::replace(name, '.', '/');
    if (!isClassName(name)) return nullptr;
    try {
      return &resolveType(thread_, caller_, "L" + name + ";");
    } catch (const PendingException&) {
      const Handle error = takePendingException(thread_);
      if (!isInstanceOf(error, errors::kLinkage)) throwObject(thread_, error);
      return nullptr;
    }
  }

  JavaThread& thread_;
  Class& caller_;
  const ConstantPool& pool_;
  Class& selector_;
};

// The selector is in local 0.
class SwitchWriter {
 public:
  SwitchWriter(GeneratedClass& generated, std::span<const SwitchLabel> labels)
      : thread_(generated.thread()), generated_(generated), code_(generated), labels_(labels) {}

  GeneratedCode& code() { return code_; }

  // Every label matches.
  void writeForPrimitive(JavaType selector) {
    checkStart(slotsOf(selector));
    code_.returnValue(JavaType::Int);
  }

  void writeForObject(bool checksStartOfNull) {
    std::vector<Place> tests(labels_.size() + 1);
    for (Place& test : tests) test = code_.newLabel();
    const Place restart = code_.newLabel();
    const Place isNull = code_.newLabel();
    const auto branchIfNull = [&] {
      code_.load(JavaType::Reference, 0);
      code_.branch(Bytecode::Ifnull, isNull);
    };
    code_.load(JavaType::Int, 1);
    code_.branch(Bytecode::Ifne, restart);
    branchIfNull();
    for (size_t i = 0; i < labels_.size(); ++i) {
      // Cases that differ only in their guards have the same label, which need not fail again.
      size_t next = i + 1;
      while (next < labels_.size() && labels_[next] == labels_[i]) ++next;
      code_.bind(tests[i]);
      std::visit([&](const auto& label) { branchUnless(label, tests[next]); }, labels_[i]);
      answer(static_cast<int32_t>(i));
    }
    code_.bind(tests.back());
    answer(static_cast<int32_t>(labels_.size()));

    code_.bind(restart);
    if (!checksStartOfNull) branchIfNull();
    checkStart(1);
    code_.store(JavaType::Int, 1);
    if (checksStartOfNull) branchIfNull();
    code_.load(JavaType::Int, 1);
    code_.tableSwitch(0, tests, tests.back());
    code_.bind(isNull);
    answer(-1);
  }

 private:
  using Place = CodeBuilder::BytecodeLabel;

  // Pushes the position at which to start, or throws.
  void checkStart(uint32_t local) {
    code_.load(JavaType::Int, local);
    code_.pushInt(static_cast<int32_t>(labels_.size() + 1));
    code_.callJdk(jdk::kObjectsCheckIndex);
  }

  void answer(int32_t position) {
    code_.pushInt(position);
    code_.returnValue(JavaType::Int);
  }

  void branchUnless(Class* type, Place otherwise) {
    code_.load(JavaType::Reference, 0);
    code_.useClass(Bytecode::Instanceof, *type);
    code_.branch(Bytecode::Ifeq, otherwise);
  }

  // Pushes what `getter` returns for the selector, unless that is of another class.
  void askSelector(jdk::ClassRow row, jdk::MethodRow getter, Place otherwise) {
    Class& type = loadBootClass(thread_, row);
    branchUnless(&type, otherwise);
    code_.load(JavaType::Reference, 0);
    code_.useClass(Bytecode::Checkcast, type);
    code_.callJdk(getter);
  }

  void branchUnless(int32_t value, Place otherwise) {
    const Place isNoNumber = code_.newLabel();
    const Place compare = code_.newLabel();
    askSelector(jdk::kNumber, jdk::kNumberIntValue, isNoNumber);
    code_.branch(Bytecode::Goto, compare);
    code_.bind(isNoNumber);
    askSelector(jdk::kCharacter, jdk::kCharacterCharValue, otherwise);
    code_.bind(compare);
    code_.pushInt(value);
    code_.branch(Bytecode::IfIcmpne, otherwise);
  }

  void branchUnless(std::string_view text, Place otherwise) {
    code_.pushString(text);
    code_.load(JavaType::Reference, 0);
    // 21 asks the selector, and 25 the label.
    if (!thread_.vm.jdk().isAtLeast(jdk::Version::Jdk25)) code_.emit(Bytecode::Swap);
    code_.callJdk(jdk::kObjectEquals);
    code_.branch(Bytecode::Ifeq, otherwise);
  }

  void branchUnless(const EnumLabel& label, Place otherwise) {
    if (Field* constant = fieldHolding(label)) {
      code_.load(JavaType::Reference, 0);
      code_.emit(Bytecode::Getstatic, generated_.constantFor(*constant, *label.type));
      code_.branch(Bytecode::IfAcmpne, otherwise);
      return;
    }
    // The label must not initialize its class.
    branchUnless(label.type, otherwise);
    askSelector(jdk::kEnum, jdk::kEnumGetName, otherwise);
    code_.pushString(label.name);
    code_.emit(Bytecode::Swap);
    code_.callJdk(jdk::kObjectEquals);
    code_.branch(Bytecode::Ifeq, otherwise);
  }

  // nullptr until the enum is initialized. An obfuscator may have renamed the fields, so the constant itself
  // is asked for its name.
  Field* fieldHolding(const EnumLabel& label) {
    Field* field = label.type->isInitialized() ? label.type->findField(label.name) : nullptr;
    if (field == nullptr || !field->access.isStatic() || !field->access.isFinal() ||
        field->type != JavaType::Reference)
      return nullptr;
    const auto constant = mirrorOf(thread_, *label.type).get<Handle>(field->offset);
    if (!constant || !constant.type().isSubtypeOf(*label.type)) return nullptr;
    const Handle name = getField(constant, jdk::kEnumName);
    return name && toModifiedUtf8(thread_, name) == label.name ? field : nullptr;
  }

  JavaThread& thread_;
  GeneratedClass& generated_;
  GeneratedCode code_;
  std::span<const SwitchLabel> labels_;
};

// Keeps the search for equal labels short. The code for many more would not fit in a method.
constexpr size_t kMaxSwitchLabels = 2048;

}  // namespace

std::optional<LinkedCall> linkPatternSwitch(JavaThread& thread, const BootstrapSite& site) {
  const LoadedJdk& loaded = thread.vm.jdk();
  if (!loaded.isAtLeast(jdk::Version::Jdk21) || site.arguments.size() > kMaxSwitchLabels) return std::nullopt;
  const bool isOfEnum = site.uses(jdk::kEnumSwitch);
  if (!isOfEnum && !site.uses(jdk::kTypeSwitch)) return std::nullopt;
  const LoadedSignature signature = resolveSignature(thread, site.caller, site.descriptor);
  const Class* position = &loaded.primitive(JavaType::Int);
  if (signature.parameters.size() != 2 || signature.parameters[1] != position || signature.result != position)
    return std::nullopt;
  Class& selector = *signature.parameters[0];
  const bool is25 = loaded.isAtLeast(jdk::Version::Jdk25);
  if (isOfEnum ? !isEnum(selector) : !is25 && !jdk::kObject.matches(selector)) return std::nullopt;

  const LabelReader reader(thread, site, selector);
  std::vector<SwitchLabel> labels;
  bool hasOnlyConstants = isOfEnum && !site.arguments.empty();
  for (const uint16_t index : site.arguments) {
    const std::optional label = isOfEnum ? reader.ofEnumSwitch(index) : reader.ofTypeSwitch(index);
    if (!label) return std::nullopt;
    hasOnlyConstants = hasOnlyConstants && std::holds_alternative<EnumLabel>(*label);
    labels.push_back(*label);
  }

  GeneratedClass generated(thread, site.caller, "$$TypeSwitch");
  SwitchWriter writer(generated, labels);
  selector.isPrimitive() ? writer.writeForPrimitive(selector.elementType)
                         : writer.writeForObject(!(is25 && hasOnlyConstants));
  generated.writer().addMethod(GeneratedClass::kLinkAccess, jdk::kSwitchCodeName, site.descriptor,
                               writer.code());
  return LinkedCall{.target = &generated.define().methods.front()};
}

}  // namespace demi
