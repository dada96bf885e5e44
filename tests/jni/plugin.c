// A library that reports its loading and unloading through system properties.
#include <jni.h>

static char loads[] = "0";

static void setProperty(JavaVM* vm, const char* name, const char* value) {
  JNIEnv* env;
  (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8);
  jclass system = (*env)->FindClass(env, "java/lang/System");
  jmethodID set = (*env)->GetStaticMethodID(env, system, "setProperty",
                                            "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;");
  (*env)->CallStaticObjectMethod(env, system, set, (*env)->NewStringUTF(env, name),
                                 (*env)->NewStringUTF(env, value));
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* reserved) {
  ++loads[0];
  setProperty(vm, "plugin.loads", loads);
  return JNI_VERSION_1_8;
}

JNIEXPORT void JNICALL JNI_OnUnload(JavaVM* vm, void* reserved) { setProperty(vm, "plugin.unloaded", "yes"); }
