// A host that runs the class Who. It is linked with -ljvm, or else is given the path of libjvm.so.
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
#ifdef LINKED
  jint (*create)(JavaVM**, void**, void*) = JNI_CreateJavaVM;
#else
  jint (*create)(JavaVM**, void**, void*) = dlsym(dlopen(argv[1], RTLD_NOW), "JNI_CreateJavaVM");
#endif
  // A relative path to the library now leads nowhere.
  if (chdir("classes") != 0) return 2;
  JavaVMOption options[] = {
      {"-Djava.class.path=."}, {"-Djava.library.path=."}, {"--enable-native-access=ALL-UNNAMED"}};
  JavaVMInitArgs arguments = {JNI_VERSION_10, 3, options, JNI_FALSE};
  JavaVM* vm;
  JNIEnv* env;
  if (create(&vm, (void**)&env, &arguments) != JNI_OK) return 3;
  jclass who = (*env)->FindClass(env, "Who");
  jmethodID run = (*env)->GetStaticMethodID(env, who, "main", "([Ljava/lang/String;)V");
  (*env)->CallStaticVoidMethod(env, who, run, NULL);
  (*env)->ExceptionDescribe(env);
  return (*vm)->DestroyJavaVM(vm);
}
