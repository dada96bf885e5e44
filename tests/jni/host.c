// A host that knows nothing but jni.h. With the argument "many" it does what HotSpot would refuse.
#include <jni.h>
#include <pthread.h>
#include <stdio.h>

static jint create(JavaVM** vm, JNIEnv** env, char* option, jboolean ignoreUnrecognized) {
  JavaVMOption options[] = {
      {"-Djava.class.path=."}, {"-Djava.library.path=."}, {"--enable-native-access=ALL-UNNAMED"}, {option}};
  JavaVMInitArgs arguments = {JNI_VERSION_10, 4, options, ignoreUnrecognized};
  return JNI_CreateJavaVM(vm, (void**)env, &arguments);
}

static jint call(JNIEnv* env, const char* name) {
  jclass guest = (*env)->FindClass(env, "Guest");
  return (*env)->CallStaticIntMethod(env, guest, (*env)->GetStaticMethodID(env, guest, name, "()I"));
}

static void show(const char* label, long value) { printf("%s %ld\n", label, value); }

static jsize vmCount(void) {
  JavaVM* first;
  jsize count;
  JNI_GetCreatedJavaVMs(&first, 1, &count);
  return count;
}

static void* visit(void* argument) {
  JavaVM* vm = argument;
  JNIEnv* env;
  (*vm)->AttachCurrentThread(vm, (void**)&env, NULL);
  show("from another thread", call(env, "count"));
  (*vm)->DetachCurrentThread(vm);
  return NULL;
}

static void useOne(void) {
  JavaVM* vm;
  JNIEnv* env;
  JavaVMInitArgs future = {0x7f0000};
  pthread_t thread;
  show("future version", JNI_CreateJavaVM(&vm, (void**)&env, &future));
  show("created", create(&vm, &env, "-Dgreeting=hello", JNI_FALSE));
  show("VMs", vmCount());
  show("count", call(env, "count"));
  pthread_create(&thread, NULL, visit, vm);
  pthread_join(thread, NULL);
  call(env, "linger");
  (*vm)->DetachCurrentThread(vm);
  show("destroyed", (*vm)->DestroyJavaVM(vm));
  show("VMs", vmCount());
  show("afterwards", (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10));
}

static void useMany(void) {
  JavaVM *a, *b;
  JNIEnv *inA, *inB;
  show("bad option", create(&a, &inA, "-Xnonsense", JNI_FALSE));
  show("ignored option", create(&a, &inA, "-Xnonsense", JNI_TRUE));
  show("second VM", create(&b, &inB, "-Xmx32m", JNI_FALSE));
  show("VMs", vmCount());
  call(inA, "count");
  show("count in a", call(inA, "count"));
  show("count in b", call(inB, "count"));
  show("library in a", call(inA, "load"));
  show("library in b", call(inB, "load"));

  call(inA, "exit");
  show("exception after exit", (*inA)->ExceptionCheck(inA));
  (*inA)->ExceptionDescribe(inA);
  show("call after exit", call(inA, "count"));
  show("exception again", (*inA)->ExceptionCheck(inA));
  show("destroyed", (*a)->DestroyJavaVM(a));
  show("destroyed again", (*a)->DestroyJavaVM(a));
  show("library in b", call(inB, "load"));
  show("destroyed", (*b)->DestroyJavaVM(b));

  show("after the last", create(&a, &inA, "-Xbootclasspath/a:.", JNI_FALSE));
  show("count", call(inA, "count"));
  show("in the boot loader", call(inA, "isInBootLoader"));
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  argc > 1 ? useMany() : useOne();
  return 0;
}
