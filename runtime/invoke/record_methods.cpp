#include <fmt/core.h>

#include "runtime/invoke/concatenation.h"
#include "runtime/invoke/shortcuts.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

// Nothing for a type whose values are their own hash codes.
std::optional<jdk::MethodRow> hashMethodFor(JavaType type) {
  switch (type) {
    case JavaType::Boolean: return jdk::kBooleanHashCode;
    case JavaType::Long: return jdk::kLongHashCode;
    case JavaType::Float: return jdk::kFloatHashCode;
    case JavaType::Double: return jdk::kDoubleHashCode;
    default: return std::nullopt;
  }
}

// Writes equals, hashCode or toString for a record, which is in local 0. Calls on components are written out
// instead of going through java.util.Objects, so that each gets a type profile of its own.
class RecordMethodWriter {
 public:
  RecordMethodWriter(GeneratedClass& generated, Class& record, std::span<Field* const> components)
      : generated_(generated), code_(generated), record_(record), components_(components) {}

  GeneratedCode& code() { return code_; }

  void writeEquals() {
    const CodeBuilder::BytecodeLabel same = code_.newLabel();
    const CodeBuilder::BytecodeLabel different = code_.newLabel();
    code_.load(JavaType::Reference, 0);
    code_.load(JavaType::Reference, 1);
    code_.branch(Bytecode::IfAcmpeq, same);
    code_.load(JavaType::Reference, 1);
    code_.useClass(Bytecode::Instanceof, record_);
    code_.branch(Bytecode::Ifeq, different);
    code_.load(JavaType::Reference, 1);
    code_.useClass(Bytecode::Checkcast, record_);
    code_.store(JavaType::Reference, 1);
    // The JDK compares the last component first, which a component's own equals can observe.
    for (size_t left = components_.size(); left > 0; --left) compare(*components_[left - 1], different);
    code_.bind(same);
    code_.pushInt(1);
    code_.returnValue(JavaType::Boolean);
    code_.bind(different);
    code_.pushInt(0);
    code_.returnValue(JavaType::Boolean);
  }

  void writeHashCode() {
    constexpr int32_t kMultiplier = 31;
    code_.pushInt(0);
    for (Field* component : components_) {
      code_.pushInt(kMultiplier);
      code_.emit(Bytecode::Imul);
      addHash(*component);
    }
    code_.returnValue(JavaType::Int);
  }

  // `labels` has the text before each component, and then the text after the last.
  void writeToString(std::span<const std::string> labels) {
    Concatenation concatenation(code_, 1);
    for (size_t i = 0; i < components_.size(); ++i) {
      concatenation.addText(labels[i]);
      get(0, *components_[i]);
      concatenation.addValue(components_[i]->descriptor());
    }
    concatenation.addText(labels.back());
    concatenation.returnString();
  }

 private:
  void get(uint32_t local, Field& component) {
    code_.load(JavaType::Reference, local);
    code_.emit(Bytecode::Getfield, generated_.constantFor(component, record_));
  }

  void compare(Field& component, CodeBuilder::BytecodeLabel different) {
    const JavaType type = component.type;
    get(0, component);
    get(1, component);
    if (type == JavaType::Reference) {
      compareUnlessSame(component, different);
    } else if (isFloating(type)) {
      type == JavaType::Float ? code_.callJdk(jdk::kFloatCompare) : code_.callJdk(jdk::kDoubleCompare);
      code_.branch(Bytecode::Ifne, different);
    } else if (type == JavaType::Long) {
      code_.emit(Bytecode::Lcmp);
      code_.branch(Bytecode::Ifne, different);
    } else {
      code_.branch(Bytecode::IfIcmpne, different);
    }
  }

  void compareUnlessSame(Field& component, CodeBuilder::BytecodeLabel different) {
    const CodeBuilder::BytecodeLabel equal = code_.newLabel();
    code_.branch(Bytecode::IfAcmpeq, equal);
    get(0, component);
    code_.branch(Bytecode::Ifnull, different);
    get(0, component);
    get(1, component);
    code_.callJdk(jdk::kObjectEquals);
    code_.branch(Bytecode::Ifeq, different);
    code_.bind(equal);
  }

  void addHash(Field& component) {
    const JavaType type = component.type;
    const CodeBuilder::BytecodeLabel done = code_.newLabel();
    get(0, component);
    if (type == JavaType::Reference) {
      code_.branch(Bytecode::Ifnull, done);
      get(0, component);
      code_.callJdk(jdk::kObjectHashCode);
    } else if (const std::optional hash = hashMethodFor(type)) {
      code_.callJdk(*hash);
    }
    code_.emit(Bytecode::Iadd);
    code_.bind(done);
  }

  GeneratedClass& generated_;
  GeneratedCode code_;
  Class& record_;
  std::span<Field* const> components_;
};

constexpr size_t kFirstGetter = 2;
// No constructor could take more.
constexpr size_t kMaxComponents = 255;

// Which of Object's methods the site stands for, if it is one of the three and in the record itself.
std::optional<jdk::MethodRow> recordMethodOf(JavaThread& thread, const BootstrapSite& site) {
  if (!site.uses(jdk::kObjectMethodsBootstrap) || site.caller.isHidden ||
      !site.hasArgument(1, ConstantTag::String) || site.arguments[0] != site.caller.thisIndex) {
    return std::nullopt;
  }
  for (const jdk::MethodRow method :
       std::array<jdk::MethodRow, 3>{jdk::kObjectEquals, jdk::kObjectHashCode, jdk::kObjectToString}) {
    // The record is the site's first argument.
    const jdk::MemberSpelling declared = thread.vm.jdk().nameOf(method);
    if (site.name == declared.name &&
        site.descriptor == fmt::format("(L{};{}", site.caller.name, declared.descriptor.substr(1)))
      return method;
  }
  return std::nullopt;
}

// Nothing unless every getter reads a final instance field that the record declares.
std::optional<std::vector<Field*>> componentsOf(JavaThread& thread, const BootstrapSite& site) {
  Class& record = site.caller;
  if (site.arguments.size() > kFirstGetter + kMaxComponents) return std::nullopt;
  std::vector<Field*> components;
  for (size_t i = kFirstGetter; i < site.arguments.size(); ++i) {
    if (!site.hasArgument(i, ConstantTag::MethodHandle)) return std::nullopt;
    const auto [kind, index] = record.pool.methodHandle(site.arguments[i]);
    if (kind != ReferenceKind::GetField || record.pool.memberClassIndex(index) != record.thisIndex) {
      return std::nullopt;
    }
    const auto [name, descriptor] = record.pool.member(index);
    Field* field = record.findField(name, descriptor);
    if (field == nullptr || field->access.isStatic() || !field->access.isFinal()) return std::nullopt;
    resolveType(thread, record, descriptor);
    components.push_back(field);
  }
  return components;
}

// "Point[x=", ", y=" and "]".
std::vector<std::string> labelsOf(JavaThread& thread, const BootstrapSite& site) {
  const Handle simpleName = call(thread, jdk::kClassGetSimpleName, mirrorOf(thread, site.caller));
  std::vector<std::string> labels{toModifiedUtf8(thread, simpleName) + '['};
  for (std::string_view names = site.caller.pool.string(site.arguments[1]); !names.empty();) {
    const std::string_view name = names.substr(0, names.find(';'));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    labels.back().append(name).append("=");
    labels.emplace_back(names.empty() ? "" : ", ");
  }
  labels.back() += ']';
  return labels;
}

}  // namespace

std::optional<LinkedCall> linkRecordMethod(JavaThread& thread, const BootstrapSite& site) {
  const std::optional<jdk::MethodRow> method = recordMethodOf(thread, site);
  if (!method) return std::nullopt;
  const std::optional<std::vector<Field*>> components = componentsOf(thread, site);
  if (!components) return std::nullopt;

  GeneratedClass generated(thread, site.caller, "$$Record");
  RecordMethodWriter writer(generated, site.caller, *components);
  if (*method == jdk::kObjectEquals) {
    writer.writeEquals();
  } else if (*method == jdk::kObjectHashCode) {
    writer.writeHashCode();
  } else {
    const std::vector<std::string> labels = labelsOf(thread, site);
    if (labels.size() != components->size() + 1) return std::nullopt;
    writer.writeToString(labels);
  }
  generated.writer().addMethod(GeneratedClass::kLinkAccess, GeneratedClass::kLinkName, site.descriptor,
                               writer.code());
  return LinkedCall{.target = &generated.define().methods.front()};
}

}  // namespace demi
