// A library that asks the process for its VM: in its constructor, in a native method, and by way of dlsym.
#include <dlfcn.h>
#include <jni.h>

static jsize early;

__attribute__((constructor)) static void askEarly(void) {
  JavaVM* vm;
  JNI_GetCreatedJavaVMs(&vm, 1, &early);
}

JNIEXPORT jint JNICALL Java_Linked_countVms(JNIEnv* env, jclass type) {
  JavaVM *found, *own;
  jsize count, byName;
  jint (*ask)(JavaVM**, jsize, jsize*) = dlsym(dlopen("libjvm.so", RTLD_LAZY), "JNI_GetCreatedJavaVMs");
  ask(&found, 1, &byName);
  JNI_GetCreatedJavaVMs(&found, 1, &count);
  (*env)->GetJavaVM(env, &own);
  return found == own ? 100 * early + 10 * count + byName : -1;
}
