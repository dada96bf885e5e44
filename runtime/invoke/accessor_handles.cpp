#include "runtime/invoke/accessor_handles.h"

#include <fmt/core.h>

#include "core/classfile/class_file.h"
#include "runtime/invoke/bootstrap.h"
#include "runtime/invoke/generated_class.h"
#include "runtime/invoke/member_name.h"
#include "runtime/jdk/boxes.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

// What converts any object to a primitive, or throws what a method handle would.
jdk::MethodRow conversionTo(JavaType type) {
  switch (type) {
    case JavaType::Boolean: return jdk::kConvertToBoolean;
    case JavaType::Char: return jdk::kConvertToCharacter;
    case JavaType::Float: return jdk::kConvertToFloat;
    case JavaType::Double: return jdk::kConvertToDouble;
    case JavaType::Byte: return jdk::kConvertToByte;
    case JavaType::Short: return jdk::kConvertToShort;
    case JavaType::Int: return jdk::kConvertToInteger;
    default: return jdk::kConvertToLong;
  }
}

// One method of a generated class. Its first parameter is the handle, which it has no use for.
class AccessorCode {
 public:
  AccessorCode(GeneratedClass& owner, Class& holder)
      : thread_(owner.thread()), owner_(owner), code_(owner), holder_(holder) {}

  void callMethod(Method& method) {
    Bytecode invocation = holder_.isInterface() ? Bytecode::Invokeinterface : Bytecode::Invokevirtual;
    takeParameter();
    if (method.isStatic()) {
      invocation = Bytecode::Invokestatic;
      code_.emit(Bytecode::Pop);
    } else {
      castTo(holder_);
    }
    pushArguments(method);
    code_.call(invocation, method, holder_);
    method.resultType == JavaType::Void ? code_.emit(Bytecode::AconstNull) : code_.box(method.resultType);
    finish(jdk::kObject.descriptor());
  }

  void construct(Class& type, Method& constructor) {
    if (type.isConcrete() && !type.isArray() && type.kind != ClassKind::Mirror) {
      code_.useClass(Bytecode::New, type);
      code_.emit(Bytecode::Dup);
      pushArguments(constructor);
      code_.call(Bytecode::Invokespecial, constructor, holder_);
    } else {
      pushArguments(constructor);
      const jdk::ErrorRow error =
          type.kind == ClassKind::Mirror ? errors::kIllegalAccessException : errors::kInstantiationException;
      code_.newJdk(error);
      code_.pushString(type.javaName());
      code_.invoke(Bytecode::Invokespecial, error.name(), "<init>", jdk::kWithMessage);
      code_.emit(Bytecode::Athrow);
    }
    finish(jdk::kObject.descriptor());
  }

  void getField(Field& field) {
    pushOwnerOf(field);
    code_.emit(field.access.isStatic() ? Bytecode::Getstatic : Bytecode::Getfield,
               owner_.constantFor(field, holder_));
    finish(erasedTypeOf(field));
  }

  void setField(Field& field) {
    pushOwnerOf(field);
    takeParameter(erasedTypeOf(field));
    if (field.type == JavaType::Reference) castTo(typeNamed(field.descriptor()));
    code_.emit(field.access.isStatic() ? Bytecode::Putstatic : Bytecode::Putfield,
               owner_.constantFor(field, holder_));
    finish("V");
  }

 private:
  static std::string_view erasedTypeOf(const Field& field) {
    return field.type == JavaType::Reference ? jdk::kObject.descriptor() : field.descriptor();
  }

  Class& typeNamed(std::string_view descriptor) {
    return loadDescriptor(thread_, *holder_.loader, descriptor);
  }

  // Adds a parameter to the method, and pushes it.
  void takeParameter(std::string_view descriptor = jdk::kObject.descriptor()) {
    parameters_ += descriptor;
    code_.load(typeOfDescriptor(descriptor), nextLocal_++);
  }

  void pushOwnerOf(const Field& field) {
    if (field.access.isStatic()) return;
    takeParameter();
    code_.callJdk(jdk::kObjectsRequireNonNull);
    castTo(holder_);
  }

  void pushArguments(const Method& method) {
    const MethodDescriptor descriptor(method.descriptor());
    const bool areInArray = descriptor.parameterCount() > jdk::kMostSingleArguments;
    if (areInArray) parameters_.append("[").append(jdk::kObject.descriptor());
    for (int32_t position = 0; const std::string_view parameter : descriptor) {
      if (areInArray) {
        code_.load(JavaType::Reference, nextLocal_);
        code_.pushInt(position++);
        code_.emit(Bytecode::Aaload);
      } else {
        takeParameter();
      }
      const JavaType type = typeOfDescriptor(parameter);
      type == JavaType::Reference ? castTo(typeNamed(parameter)) : unboxTo(type);
    }
  }

  // Class.cast words the failure as the JDK's handles do.
  void castTo(Class& type) {
    if (jdk::kObject.matches(type)) return;
    const CodeBuilder::BytecodeLabel fits = code_.newLabel();
    branchIfInstance(type, fits);
    code_.loadConstant(owner_.constantFor(type));
    code_.emit(Bytecode::Swap);
    code_.callJdk(jdk::kClassCastObject);
    code_.bind(fits);
    code_.useClass(Bytecode::Checkcast, type);
  }

  void unboxTo(JavaType type) {
    Class& box = loadBootClass(thread_, jdk::boxOf(type).type);
    const CodeBuilder::BytecodeLabel isExact = code_.newLabel();
    const CodeBuilder::BytecodeLabel done = code_.newLabel();
    branchIfInstance(box, isExact);
    code_.pushInt(0);  // forbids narrowing
    code_.callJdk(conversionTo(type));
    code_.branch(Bytecode::Goto, done);
    code_.bind(isExact);
    code_.useClass(Bytecode::Checkcast, box);
    code_.callJdk(jdk::boxOf(type).unbox);
    code_.bind(done);
  }

  void branchIfInstance(Class& type, CodeBuilder::BytecodeLabel target) {
    code_.emit(Bytecode::Dup);
    code_.useClass(Bytecode::Instanceof, type);
    code_.branch(Bytecode::Ifne, target);
  }

  void finish(std::string_view result) {
    code_.returnValue(typeOfDescriptor(result));
    owner_.writer().addMethod(GeneratedClass::kLinkAccess, jdk::kAccessorCodeName,
                              fmt::format("({}){}", parameters_, result), code_);
  }

  JavaThread& thread_;
  GeneratedClass& owner_;
  GeneratedCode code_;
  Class& holder_;  // declares the member
  std::string parameters_{jdk::kObject.descriptor()};
  uint32_t nextLocal_ = 1;
};

// Returns the mirror of a new class with the methods that `write` adds.
Handle generateAccessorClass(JavaThread& thread, Class& host, FunctionRef<void(GeneratedClass&)> write) {
  try {
    GeneratedClass generated(thread, host, "$$Accessor", GeneratedClass::Naming::AfterHostIfItFits);
    write(generated);
    return generated.defineApart();
  } catch (const BadClassFile& refusal) {
    throwNew(thread, errorFor(refusal), "{}", refusal.what());
  }
}

// None of the three classes is initialized for this, since none of their code runs.
Handle newShell(JavaThread& thread, const Handle& generated, size_t position) {
  const auto blank = [&](jdk::ClassRow row) {
    Class& type = loadBootClass(thread, row);
    linkClass(thread, type);
    return newInstance(thread, type);
  };
  const Handle entry = blank(jdk::kMemberName);
  initMemberName(thread, entry, classOfMirror(generated).methods[position]);
  const Handle form = blank(jdk::kLambdaForm);
  setField(form, jdk::kLambdaFormVmentry, entry);
  const Handle handle = blank(jdk::kDirectMethodHandle);
  setField(handle, jdk::kMethodHandleForm, form);
  return handle;
}

}  // namespace

bool callsAccessorHandles(const Class& caller) {
  return jdk::kMethodHandleAccessor.matches(caller) || jdk::kConstructorHandleAccessor.matches(caller) ||
         (caller.isInBootModule && caller.super != nullptr &&
          jdk::kFieldHandleAccessor.matches(*caller.super));
}

Handle newMethodAccessorHandle(JavaThread& thread, Method& method) {
  const Handle mirror = generateAccessorClass(thread, *method.holder, [&](GeneratedClass& generated) {
    AccessorCode(generated, *method.holder).callMethod(method);
  });
  return newShell(thread, mirror, 0);
}

Handle newConstructorAccessorHandle(JavaThread& thread, Class& type, Method& constructor) {
  Class& host = type.isArray() ? *constructor.holder : type;
  const Handle mirror = generateAccessorClass(thread, host, [&](GeneratedClass& generated) {
    AccessorCode(generated, *constructor.holder).construct(type, constructor);
  });
  return newShell(thread, mirror, 0);
}

FieldAccessorHandles newFieldAccessorHandles(JavaThread& thread, Field& field, bool isReadOnly) {
  const Handle mirror = generateAccessorClass(thread, *field.holder, [&](GeneratedClass& generated) {
    AccessorCode(generated, *field.holder).getField(field);
    if (!isReadOnly) AccessorCode(generated, *field.holder).setField(field);
  });
  return {.getter = newShell(thread, mirror, 0),
          .setter = isReadOnly ? Handle() : newShell(thread, mirror, 1)};
}

}  // namespace demi
