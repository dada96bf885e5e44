#include "runtime/invoke/generated_class.h"

#include "runtime/invoke/bootstrap.h"
#include "runtime/jdk/boxes.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/group_state.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

std::string nameAfter(const Class& host, std::string_view suffix, GeneratedClass::Naming naming) {
  // This leaves room for any suffix, and for the number that a hidden class gets.
  constexpr size_t kLongestHostName = UINT16_MAX - 64;
  if (naming == GeneratedClass::Naming::AfterHostIfItFits && host.name.size() > kLongestHostName)
    return std::string(suffix);
  std::string name(host.name);
  if (host.isHidden) name[name.rfind('+')] = '_';
  return name.append(suffix);
}

jdk::MethodRow numberMethodFor(JavaType type) {
  switch (type) {
    case JavaType::Byte: return jdk::kNumberByteValue;
    case JavaType::Short: return jdk::kNumberShortValue;
    case JavaType::Int: return jdk::kNumberIntValue;
    case JavaType::Long: return jdk::kNumberLongValue;
    case JavaType::Float: return jdk::kNumberFloatValue;
    default: return jdk::kNumberDoubleValue;
  }
}

}  // namespace

GeneratedClass::GeneratedClass(JavaThread& thread, Class& host, std::string_view suffix, Naming naming)
    : thread_(thread),
      host_(host),
      name_(nameAfter(host, suffix, naming)),
      writer_(AccessFlags::kFinal | AccessFlags::kSuper | AccessFlags::kSynthetic, name_) {}

uint16_t GeneratedClass::bind(uint16_t index, void* target) {
  bindings_.push_back({.index = index, .target = target});
  return index;
}

uint16_t GeneratedClass::constantFor(Class& type) { return bind(writer_.pool().classRef(type.name), &type); }

uint16_t GeneratedClass::constantFor(Field& field, Class& named) {
  constantFor(named);
  return bind(writer_.pool().member(ConstantTag::Field, named.name, field.name(), field.descriptor()),
              &field);
}

uint16_t GeneratedClass::constantFor(Method& method, Class& named) {
  linkClass(thread_, *method.holder);
  constantFor(named);
  const ConstantTag tag = named.isInterface() ? ConstantTag::InterfaceMethod : ConstantTag::Method;
  return bind(writer_.pool().member(tag, named.name, method.name(), method.descriptor()), &method);
}

Class& GeneratedClass::define(bool isNestmate) {
  return classOfMirror(defineIn(host_.group, isNestmate ? &nestHostOf(thread_, host_) : nullptr));
}

Handle GeneratedClass::defineApart() { return defineIn(nullptr, nullptr); }

Handle GeneratedClass::defineIn(ClassGroup* group, Class* nestHost) {
  const std::vector<uint8_t> file = writer_.finish();
  const std::string source = host_.javaName();
  const Handle domain = mirrorOf(thread_, host_).get<Handle>(thread_.vm.jdk().protectionDomainOffset());
  Class& type = defineClass(thread_, *host_.loader,
                            {.file = file,
                             .name = name_,
                             .source = source,
                             .protectionDomain = domain,
                             .isHidden = true,
                             .group = group,
                             .isGenerated = true,
                             .nestHost = nestHost});
  const Handle mirror = mirrorOf(thread_, type);
  if (group == nullptr) GroupState::of(type).dependOn(host_);
  linkClass(thread_, type);
  for (const Binding& binding : bindings_) type.resolved[binding.index].set(binding.target);
  initializeClass(thread_, type);
  return mirror;
}

void GeneratedCode::loadParameters(std::string_view descriptor) {
  uint32_t local = 0;
  for (const std::string_view parameter : MethodDescriptor(descriptor)) {
    load(typeOfDescriptor(parameter), local);
    local += slotsOf(typeOfDescriptor(parameter));
  }
}

void GeneratedCode::callJdk(jdk::MethodRow row) {
  Method& method = loadJdkMethod(owner_.thread(), row);
  const Bytecode onInstance = method.isConstructor() ? Bytecode::Invokespecial : Bytecode::Invokevirtual;
  call(method.isStatic() ? Bytecode::Invokestatic : onInstance, method, *method.holder);
}

void GeneratedCode::newJdk(jdk::ClassRow row) {
  useClass(Bytecode::New, loadBootClass(owner_.thread(), row));
  emit(Bytecode::Dup);
}

void GeneratedCode::box(JavaType type) {
  if (type == JavaType::Reference) return;
  callJdk(jdk::boxOf(type).valueOf);
}

void GeneratedCode::widen(JavaType from, JavaType to) {
  if (from == to) return;
  if (to == JavaType::Long) emit(Bytecode::I2l);
  if (to == JavaType::Float) emit(from == JavaType::Long ? Bytecode::L2f : Bytecode::I2f);
  if (to == JavaType::Double) {
    const Bytecode fromIntegral = from == JavaType::Long ? Bytecode::L2d : Bytecode::I2d;
    emit(from == JavaType::Float ? Bytecode::F2d : fromIntegral);
  }
}

void GeneratedCode::unbox(Class& from, JavaType to) {
  const JavaType boxed = boxedTypeOf(from);
  const JavaType type = boxed == JavaType::Reference ? to : boxed;
  // Where the static type names no box, any Number will do for a number.
  const bool isAnyNumber = boxed == JavaType::Reference && to != JavaType::Boolean && to != JavaType::Char;
  convert(from, loadBootClass(owner_.thread(), isAnyNumber ? jdk::kNumber : jdk::boxOf(type).type));
  callJdk(isAnyNumber ? numberMethodFor(type) : jdk::boxOf(type).unbox);
  widen(type, to);
}

void GeneratedCode::convert(Class& from, Class& to) {
  if (&from == &to) return;
  const JavaType source = javaTypeOf(from);
  const JavaType target = javaTypeOf(to);
  if (target == JavaType::Void) {
    emit(isWide(source) ? Bytecode::Pop2 : Bytecode::Pop);
  } else if (from.isPrimitive()) {
    to.isPrimitive() ? widen(source, target) : box(source);
  } else if (to.isPrimitive()) {
    unbox(from, target);
  } else if (!from.isSubtypeOf(to)) {
    useClass(Bytecode::Checkcast, to);
  }
}

}  // namespace demi
