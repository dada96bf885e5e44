#include <fmt/core.h>

#include <atomic>

#include "runtime/invoke/generated_class.h"
#include "runtime/invoke/lambda.h"
#include "runtime/invoke/linking_state.h"
#include "runtime/invoke/member_name.h"
#include "runtime/invoke/shortcuts.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

std::string lambdaSuffix(Vm& vm) {
  if (vm.jdk().isAtLeast(jdk::Version::Jdk21)) return "$$Lambda";
  return fmt::format("$$Lambda${}", ++vm.linkingState().lastLambdaNumber);
}

// Writes a class that reflection and serialization cannot tell from the one that the JDK would write.
class LambdaClassWriter {
 public:
  LambdaClassWriter(JavaThread& thread, const BootstrapSite& site, const Lambda& lambda)
      : thread_(thread),
        site_(site),
        lambda_(lambda),
        generated_(thread, site.caller, lambdaSuffix(thread.vm)),
        writer_(generated_.writer()),
        constructorDescriptor_(site.descriptor.substr(
            0, site.descriptor.size() - MethodDescriptor(site.descriptor).result().size())) {
    constructorDescriptor_ += 'V';
    for (const std::string_view descriptor : MethodDescriptor(site.descriptor)) {
      captures_.push_back({.name = fmt::format("arg${}", captures_.size() + 1), .descriptor = descriptor});
    }
  }

  Class& define() {
    for (const Class* interface : lambda_.interfaces) writer_.addInterface(interface->name);
    for (const Capture& capture : captures_)
      writer_.addField(kPrivateFinal, capture.name, capture.descriptor);
    addConstructor();
    if (!captures_.empty()) addFactory();
    for (const LoadedSignature& method : lambda_.methods) addForwarder(method);
    if (lambda_.isSerializable) {
      addWriteReplace();
    } else if (lambda_.extendsSerializable(thread_)) {
      addRefusal(jdk::kWriteObjectMethod);
      addRefusal(jdk::kReadObjectMethod);
    }
    return generated_.define(true);
  }

 private:
  static constexpr uint16_t kPrivateFinal = AccessFlags::kPrivate | AccessFlags::kFinal;

  struct Capture {
    std::string name;
    std::string_view descriptor;
  };

  void push(GeneratedCode& code, const Capture& capture) {
    code.load(JavaType::Reference, 0);
    code.field(Bytecode::Getfield, generated_.name(), capture.name, capture.descriptor);
  }

  // Object's constructor does nothing, and only a verifier would insist on calling it.
  void addConstructor() {
    GeneratedCode code(generated_);
    uint32_t local = 1;
    for (const Capture& capture : captures_) {
      const JavaType type = typeOfDescriptor(capture.descriptor);
      code.load(JavaType::Reference, 0);
      code.load(type, local);
      code.field(Bytecode::Putfield, generated_.name(), capture.name, capture.descriptor);
      local += slotsOf(type);
    }
    code.returnValue(JavaType::Void);
    writer_.addMethod(AccessFlags::kPrivate, "<init>", constructorDescriptor_, code);
  }

  void addFactory() {
    GeneratedCode code(generated_);
    code.typeInstruction(Bytecode::New, generated_.name());
    code.emit(Bytecode::Dup);
    code.loadParameters(site_.descriptor);
    code.invoke(Bytecode::Invokespecial, generated_.name(), "<init>", constructorDescriptor_);
    code.returnValue(JavaType::Reference);
    writer_.addMethod(GeneratedClass::kLinkAccess, GeneratedClass::kLinkName, site_.descriptor, code);
  }

  void addForwarder(const LoadedSignature& method) {
    GeneratedCode code(generated_);
    if (lambda_.kind == ReferenceKind::NewInvokeSpecial) {
      code.useClass(Bytecode::New, *lambda_.named);
      code.emit(Bytecode::Dup);
    }
    for (const Capture& capture : captures_) push(code, capture);
    uint32_t local = 1;
    for (size_t i = 0; i < method.parameters.size(); ++i) {
      Class& declared = *method.parameters[i];
      Class& instantiated = *lambda_.instantiated.parameters[i];
      code.load(javaTypeOf(declared), local);
      code.convert(declared, instantiated);
      code.convert(instantiated, *lambda_.handleType.parameters[captures_.size() + i]);
      local += slotsOf(javaTypeOf(declared));
    }
    code.call(invocationFor(lambda_.kind), *lambda_.target, *lambda_.named);
    code.convert(*lambda_.handleType.result, *method.result);
    code.returnValue(javaTypeOf(*method.result));
    writer_.addMethod(AccessFlags::kPublic, site_.name, method.descriptor, code);
  }

  // The implementation as Lookup.revealDirect describes it, which is what $deserializeLambda$ compares.
  void pushImplementation(GeneratedCode& code) const {
    const Method& target = *lambda_.target;
    ReferenceKind kind = lambda_.kind;
    const Class* declaring = target.holder;
    if (isDispatchingKind(kind)) {
      declaring = &apparentHolder(target, *lambda_.named);
      kind = declaring->isInterface() ? ReferenceKind::InvokeInterface : ReferenceKind::InvokeVirtual;
    }
    code.pushInt(std::to_underlying(kind));
    code.pushString(declaring->name);
    code.pushString(target.name());
    code.pushString(target.descriptor());
  }

  void pushCapturedArray(GeneratedCode& code) {
    code.pushInt(static_cast<int32_t>(captures_.size()));
    code.useClass(Bytecode::Anewarray, thread_.vm.jdk()[jdk::kObject]);
    for (int32_t position = 0; const Capture& capture : captures_) {
      code.emit(Bytecode::Dup);
      code.pushInt(position++);
      push(code, capture);
      code.box(typeOfDescriptor(capture.descriptor));
      code.emit(Bytecode::Aastore);
    }
  }

  void addWriteReplace() {
    GeneratedCode code(generated_);
    code.newJdk(jdk::kSerializedLambda);
    code.loadConstant(generated_.constantFor(site_.caller));
    code.pushString(lambda_.factory.result->name);
    code.pushString(site_.name);
    code.pushString(lambda_.methods.front().descriptor);
    pushImplementation(code);
    code.pushString(lambda_.instantiated.descriptor);
    pushCapturedArray(code);
    code.callJdk(jdk::kNewSerializedLambda);
    code.returnValue(JavaType::Reference);
    writer_.addMethod(kPrivateFinal, jdk::kWriteReplaceMethod.name, jdk::kWriteReplaceMethod.descriptor,
                      code);
  }

  // For a lambda whose interface became serializable after the lambda was compiled.
  void addRefusal(jdk::MethodSpelling method) {
    GeneratedCode code(generated_);
    code.newJdk(errors::kNotSerializable);
    code.pushString("Non-serializable lambda");
    code.callJdk(jdk::kNewNotSerializable);
    code.emit(Bytecode::Athrow);
    const std::array thrown{writer_.pool().classRef(errors::kNotSerializable.name())};
    writer_.addMethod(kPrivateFinal, method.name, method.descriptor, code).addIndices("Exceptions", thrown);
  }

  JavaThread& thread_;
  const BootstrapSite& site_;
  const Lambda& lambda_;
  GeneratedClass generated_;
  ClassWriter& writer_;
  std::string constructorDescriptor_;
  std::vector<Capture> captures_;
};

}  // namespace

std::optional<LinkedCall> linkLambda(JavaThread& thread, const BootstrapSite& site) {
  const std::optional<Lambda> lambda = describeLambda(thread, site);
  if (!lambda) return std::nullopt;
  Class& type = LambdaClassWriter(thread, site, *lambda).define();
  if (!lambda->factory.parameters.empty()) {
    return LinkedCall{.target = type.findMethod(GeneratedClass::kLinkName, site.descriptor)};
  }
  // The site's one instance is its appendix, and so a constant to the compiler. Any identity function will
  // return it, and this one is hot already.
  Method& identity = jdkMethod(thread, jdk::kObjectsRequireNonNull);
  return LinkedCall{.target = &identity, .appendix = newInstance(thread, type)};
}

}  // namespace demi
