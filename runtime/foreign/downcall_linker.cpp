// MethodHandle.linkToNative takes a downcall's arguments, of which the first is usually the function, and
// then its NativeEntryPoint. For each list of types the VM writes the likes of this:
//
//   static int linkToNative(long function, double x, Object entry) {
//     return entry.downcallStubAddress == kPlain ? plain(x, function) : planned(function, x, entry);
//   }
//
// The other two are native methods, so stack walks and the compiler need to know nothing new. Where the
// handle is a constant, the test folds away.
#include "runtime/foreign/downcall_linker.h"

#include <algorithm>

#include "runtime/foreign/downcall.h"
#include "runtime/invoke/generated_class.h"
#include "runtime/invoke/linkers.h"
#include "runtime/jni/c_call.h"
#include "runtime/loader/foreign_binding.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

constexpr std::string_view kPlainName = "plain";
constexpr std::string_view kPlannedName = "planned";

class DowncallFunction final : public ForeignFunction {
 public:
  DowncallFunction(Method& method, Convention how) : ForeignFunction(how, nullptr), method_(method) {}

  Slot call(Thread& thread, const Slot* arguments) override {
    auto& caller = static_cast<JavaThread&>(thread);
    const std::span all = method_.body().argumentTypes;
    const std::span types = all.first(all.size() - 1);
    if (convention == Convention::Plain)
      return finish(thread, callPlainly(caller, types, arguments), nullptr);
    // The plan is freed once its entry point is garbage.
    const Handle entry(thread, arguments[method_.argumentSlots - 1].as<BareRef>());
    const auto* plan = getField<const DowncallPlan*>(entry, jdk::kNativeEntryPointStub);
    return finish(thread, plan->call(caller, types, arguments).bits, nullptr);
  }

  Slot finish(Thread& thread, uint64_t returned, const TaggedValue* /*result*/) override {
    // If the VM has ended meanwhile, perhaps in an upcall, this begins the unwinding.
    static_cast<JavaThread&>(thread).poll();
    return isWide(method_.resultType) ? Slot{returned} : Slot::of(static_cast<uint32_t>(returned));
  }

 private:
  uint64_t callPlainly(JavaThread& thread, std::span<const JavaType> types, const Slot* arguments) const {
    CCall foreign;
    for (const JavaType type : types) {
      foreign.add(arguments->bits, isFloating(type));
      arguments += slotsOf(type);
    }
    const BlockingScope blocking(thread);
    return foreign.call(arguments->as<void*>(), isFloating(method_.resultType));
  }

  Method& method_;
};

class DowncallLinkerWriter {
 public:
  DowncallLinkerWriter(JavaThread& thread, std::span<const JavaType> types, JavaType resultType)
      : thread_(thread), types_(types), resultType_(resultType) {}

  std::string descriptor() const { return descriptorWith(types_, JavaType::Reference); }

  Method& write() const {
    Class& host = loadBootClass(thread_, jdk::kMethodHandle);
    Class& natives = writeNatives(host);
    Class& entryType = loadBootClass(thread_, jdk::kNativeEntryPoint);
    const auto [holder, name, type] = thread_.vm.jdk().nameOf(jdk::kNativeEntryPointStub);
    GeneratedClass generated(thread_, host, "$$DowncallLinker");
    GeneratedCode code(generated);
    const auto returnFrom = [&](std::string_view native) {
      code.call(Bytecode::Invokestatic, *std::ranges::find(natives.methods, native, &Method::name), natives);
      code.returnValue(resultType_);
    };
    const CodeBuilder::BytecodeLabel hasPlan = code.newLabel();
    code.load(JavaType::Reference, localOf(types_.size()));
    code.useClass(Bytecode::Checkcast, entryType);
    code.emit(Bytecode::Getfield, generated.constantFor(*entryType.findField(name, type), entryType));
    code.pushLong(DowncallPlan::kPlain);
    code.emit(Bytecode::Lcmp);
    code.branch(Bytecode::Ifne, hasPlan);
    for (size_t i = 1; i < types_.size(); ++i) code.load(types_[i], localOf(i));
    code.load(JavaType::Long, 0);
    returnFrom(kPlainName);
    code.bind(hasPlan);
    code.loadParameters(descriptor());
    returnFrom(kPlannedName);

    ClassWriter& writer = generated.writer();
    ByteWriter annotations;
    annotations.u2(1).u2(writer.pool().utf8(jdk::kForceInline.descriptor())).u2(0);
    writer.addMethod(GeneratedClass::kLinkAccess, GeneratedClass::kLinkName, descriptor(), code)
        .add("RuntimeVisibleAnnotations", annotations.bytes());
    return generated.define().methods.front();
  }

 private:
  std::string descriptorWith(std::span<const JavaType> types, JavaType last) const {
    std::string text = "(";
    const auto add = [&](JavaType type) {
      text += type == JavaType::Reference ? std::string(jdk::kObject.descriptor())
                                          : std::string(1, descriptorOf(type));
    };
    std::ranges::for_each(types, add);
    add(last);
    text += ')';
    add(resultType_);
    return text;
  }

  uint32_t localOf(size_t argument) const {
    uint32_t local = 0;
    for (const JavaType type : types_.first(argument)) local += slotsOf(type);
    return local;
  }

  Class& writeNatives(Class& host) const {
    constexpr uint16_t kAccess = GeneratedClass::kLinkAccess | AccessFlags::kNative;
    GeneratedClass generated(thread_, host, "$$Downcall");
    generated.writer().addMethod(kAccess, kPlainName, descriptorWith(types_.subspan(1), JavaType::Long));
    generated.writer().addMethod(kAccess, kPlannedName, descriptor());
    Class& natives = generated.define();
    for (Method& method : natives.methods) {
      using enum ForeignFunction::Convention;
      bindForeignFunction(
          method, std::make_unique<DowncallFunction>(method, method.name() == kPlainName ? Plain : Planned));
    }
    return natives;
  }

  JavaThread& thread_;
  std::span<const JavaType> types_;
  JavaType resultType_;
};

}  // namespace

void prepareDowncallLinker(JavaThread& thread, std::span<const JavaType> types, JavaType resultType) {
  const DowncallLinkerWriter writer(thread, types, resultType);
  const std::string descriptor = writer.descriptor();
  if (findDowncallLinker(thread, descriptor) == nullptr)
    addDowncallLinker(thread, descriptor, writer.write());
}

}  // namespace demi
