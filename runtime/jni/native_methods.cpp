#include "runtime/jni/native_methods.h"

#include "core/classfile/modified_utf8.h"
#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/jni/c_call.h"
#include "runtime/jni/environment.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/foreign_binding.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

class JniFunction final : public ForeignFunction {
 public:
  JniFunction(Method& method, void* function) : ForeignFunction(Convention::Jni, function), method_(method) {}

  Slot call(Thread& thread, const Slot* arguments) override {
    JniEnvironment& env = JniEnvironment::of(static_cast<JavaThread&>(thread));
    NativeCallScope scope(env);
    CCall foreign;
    foreign.add(std::bit_cast<uint64_t>(static_cast<JNIEnv*>(&env)), false);
    if (method_.isStatic()) foreign.add(std::bit_cast<uint64_t>(env.newLocal(method_.holder->mirror)), false);
    for (const JavaType type : method_.body().argumentTypes) {
      foreign.add(std::bit_cast<uint64_t>(env.toValue(type, *arguments)), isFloating(type));
      arguments += slotsOf(type);
    }
    return scope.run(method_.resultType, [&] {
      return std::bit_cast<jvalue>(foreign.call(const_cast<void*>(address), isFloating(method_.resultType)));
    });
  }

  Slot finish(Thread& thread, uint64_t returned, const TaggedValue* /*result*/) override {
    return JniEnvironment::of(static_cast<JavaThread&>(thread))
        .finishCall(method_.resultType, std::bit_cast<jvalue>(returned));
  }

 private:
  Method& method_;
};

// Nothing for a name that would read as another's escapes, which only hand-made class files have.
std::optional<std::string> mangle(std::string_view name) {
  std::string mangled;
  bool isAtStart = true;
  for (const char16_t unit : toUtf16(name)) {
    if (isAtStart && unit >= '0' && unit <= '3') return std::nullopt;
    isAtStart = unit == '/';
    const bool isPlain =
        (unit >= '0' && unit <= '9') || (unit >= 'A' && unit <= 'Z') || (unit >= 'a' && unit <= 'z');
    switch (unit) {
      case '/': mangled += '_'; break;
      case '_': mangled += "_1"; break;
      case ';': mangled += "_2"; break;
      case '[': mangled += "_3"; break;
      default:
        mangled += isPlain ? std::string(1, static_cast<char>(unit)) : fmt::format("_0{:04x}", int{unit});
    }
  }
  return mangled;
}

bool bindBySymbol(JavaThread& thread, Method& method, const std::string& symbol) {
  const Handle loader = javaLoaderOf(thread, *method.holder->loader);
  const Handle name = newString(thread, symbol);
  // 25 checks here whether the method's module may use native code.
  const int64_t address = thread.vm.jdk().isAtLeast(jdk::Version::Jdk25)
                              ? call(thread, jdk::kClassLoaderFindNativeFor, loader,
                                     mirrorOf(thread, *method.holder), name, newString(thread, method.name()))
                              : call(thread, jdk::kClassLoaderFindNative, loader, name);
  if (address != 0) bindJniFunction(method, std::bit_cast<void*>(address));
  return address != 0;
}

}  // namespace

void bindJniFunction(Method& method, void* address) {
  // Each binding lasts as long as the class, and some libraries register theirs again at every use.
  if (const ForeignFunction* bound = method.body().foreignFunction.get();
      bound != nullptr && bound->convention == ForeignFunction::Convention::Jni &&
      bound->address == address) {
    return;
  }
  bindForeignFunction(method, address == nullptr ? nullptr : std::make_unique<JniFunction>(method, address));
}

bool bindFromJniLibraries(JavaThread& thread, Method& method) {
  const std::optional<std::string> name =
      mangle(fmt::format("Java/{}/{}", method.holder->name, method.name()));
  if (!name) return false;
  if (bindBySymbol(thread, method, *name)) return true;
  const std::string_view descriptor = method.descriptor();
  const size_t parametersSize = descriptor.size() - MethodDescriptor(descriptor).result().size() - 2;
  const std::optional<std::string> parameters = mangle(descriptor.substr(1, parametersSize));
  return parameters && bindBySymbol(thread, method, *name + "__" + *parameters);
}

}  // namespace demi
