// A host that tries each version of JNI, and calls the functions that its jni.h has beyond those of 17.
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  JavaVM* vm;
  JNIEnv* env;
  JavaVMOption option = {"-Xint"};
  JavaVMInitArgs arguments = {atoi(argv[1]) << 16, 1, &option, JNI_FALSE};
  const jint status = JNI_CreateJavaVM(&vm, (void**)&env, &arguments);
  printf("created %d\n", status);
  if (status != JNI_OK) return 0;

  printf("version %d, takes", (*env)->GetVersion(env) >> 16);
  for (int release = 2; release < 30; ++release) {
    void* found;
    if ((*vm)->GetEnv(vm, &found, release << 16) == JNI_OK) printf(" %d", release);
  }
  puts("");
#ifdef JNI_VERSION_21
  jclass type = (*env)->FindClass(env, "java/lang/Thread");
  jmethodID current = (*env)->GetStaticMethodID(env, type, "currentThread", "()Ljava/lang/Thread;");
  jmethodID start =
      (*env)->GetStaticMethodID(env, type, "startVirtualThread", "(Ljava/lang/Runnable;)Ljava/lang/Thread;");
  jobject platform = (*env)->CallStaticObjectMethod(env, type, current);
  printf("virtual %d %d %d", (*env)->IsVirtualThread(env, NULL), (*env)->IsVirtualThread(env, type),
         (*env)->IsVirtualThread(env, platform));
  // A thread without a task is a Runnable that does nothing.
  printf(" %d\n", (*env)->IsVirtualThread(env, (*env)->CallStaticObjectMethod(env, type, start, platform)));
#endif
#ifdef JNI_VERSION_24
  const jchar chars[] = {'a', 0, 0xe9, 0x20ac, 0xd83d, 0xde00};
  printf("length %ld\n", (long)(*env)->GetStringUTFLengthAsLong(env, (*env)->NewString(env, chars, 6)));
#endif
  return (*vm)->DestroyJavaVM(vm);
}
