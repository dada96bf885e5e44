// The embedding benchmark through JNI, which is linked against each VM. Arguments: the class path, and what
// to measure.
#include <jni.h>

#include <array>

#include "bench/embedding/measure.h"

namespace bench {
namespace {

struct JniHost {
  explicit JniHost(const char* classPath) {
    std::string text = std::string("-Djava.class.path=") + classPath;
    JavaVMOption option{.optionString = text.data()};
    JavaVMInitArgs arguments{.version = JNI_VERSION_10, .nOptions = 1, .options = &option};
    JavaVM* vm = nullptr;
    require(JNI_CreateJavaVM(&vm, reinterpret_cast<void**>(&env), &arguments) == JNI_OK);
    subject = env->FindClass("Subject");
    add = env->GetStaticMethodID(subject, "add", "(II)I");
    require(env->CallStaticIntMethod(subject, add, 1, 2) == 3);
  }

  JNIEnv* env = nullptr;
  jclass subject = nullptr;
  jmethodID add = nullptr;
};

jint hostAdd(JNIEnv* /*env*/, jclass /*type*/, jint a, jint b) { return a + b; }

void measureJniCalls(const JniHost& vm) {
  report("to_java_ns", nanosPerCall([&](int count) {
           std::array<jvalue, 2> arguments{{{.i = 0}, {.i = 1}}};
           for (int i = 0; i < count; ++i)
             arguments[0].i = vm.env->CallStaticIntMethodA(vm.subject, vm.add, arguments.data());
           return arguments[0].i;
         }));

  std::string name = "hostAdd";
  std::string descriptor = "(II)I";
  const JNINativeMethod native{
      .name = name.data(), .signature = descriptor.data(), .fnPtr = reinterpret_cast<void*>(hostAdd)};
  require(vm.env->RegisterNatives(vm.subject, &native, 1) == JNI_OK);
  jmethodID callHost = vm.env->GetStaticMethodID(vm.subject, "callHost", "(I)I");
  report("to_host_ns",
         nanosPerCall([&](int count) { return vm.env->CallStaticIntMethod(vm.subject, callHost, count); }));
}

jint hostAward(JNIEnv* env, jclass /*type*/, jstring reason, jobject player) {
  const char* text = env->GetStringUTFChars(reason, nullptr);
  const bool isRight = text[0] == kReason[0] && player != nullptr;
  env->ReleaseStringUTFChars(reason, text);
  return isRight ? 1 : 0;
}

void measureJniValues(const JniHost& vm) {
  JNIEnv* env = vm.env;
  std::string name = "hostAward";
  std::string descriptor = "(Ljava/lang/String;LSubject$Player;)I";
  jobject player = env->CallStaticObjectMethod(
      vm.subject, env->GetStaticMethodID(vm.subject, "newPlayer", "()LSubject$Player;"));
  jmethodID award = env->GetStaticMethodID(vm.subject, "award", descriptor.c_str());
  const std::string reason(kReason);
  report("to_java_ns", nanosPerCall([&](int count) {
           std::array<jvalue, 2> arguments{{{.l = nullptr}, {.l = player}}};
           int sum = 0;
           for (int i = 0; i < count; ++i) {
             arguments[0].l = env->NewStringUTF(reason.c_str());
             sum += env->CallStaticIntMethodA(vm.subject, award, arguments.data());
             env->DeleteLocalRef(arguments[0].l);
           }
           return sum;
         }));

  const JNINativeMethod native{
      .name = name.data(), .signature = descriptor.data(), .fnPtr = reinterpret_cast<void*>(hostAward)};
  require(env->RegisterNatives(vm.subject, &native, 1) == JNI_OK);
  jmethodID awardInHost = env->GetStaticMethodID(vm.subject, "awardInHost", "(I)I");
  report("to_host_ns",
         nanosPerCall([&](int count) { return env->CallStaticIntMethod(vm.subject, awardInHost, count); }));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  require(argc == 3);
  if (std::string_view(argv[2]) == "calls") {
    measureJniCalls(JniHost(argv[1]));
    return 0;
  }
  if (std::string_view(argv[2]) == "values") {
    measureJniValues(JniHost(argv[1]));
    return 0;
  }
  const double before = privateMegabytes();
  report("create_ms", nanosOf([&] { const JniHost vm(argv[1]); }) / 1e6);
  report("private_mb", privateMegabytes() - before);
}
