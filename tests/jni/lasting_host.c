// A host that uses its VM at awkward times and in awkward ways. The arguments are the VM's library, which it
// opens privately, the name of a scene, and options for the VM.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static JavaVM* vm;
static JNIEnv* mainEnv;
static pthread_key_t key;
static sem_t reached;
static volatile int isUnloaded;

static jmethodID methodOf(JNIEnv* env, const char* name, const char* descriptor) {
  return (*env)->GetStaticMethodID(env, (*env)->FindClass(env, "Linked"), name, descriptor);
}

static void call(JNIEnv* env, const char* name) {
  (*env)->CallStaticVoidMethod(env, (*env)->FindClass(env, "Linked"), methodOf(env, name, "()V"));
  (*env)->ExceptionDescribe(env);
}

static JNIEnv* attach(void) {
  JavaVMAttachArgs arguments = {JNI_VERSION_10, "c"};
  JNIEnv* env;
  (*vm)->AttachCurrentThread(vm, (void**)&env, &arguments);
  return env;
}

static void use(JNIEnv* env) {
  JNIEnv* current;
  const jint status = (*vm)->GetEnv(vm, (void**)&current, JNI_VERSION_10);
  printf("%d %d %d\n", status, current == env,
         (*env)->GetStringLength(env, (*env)->NewStringUTF(env, "abc")));
}

static void inThread(void* (*work)(void*), void (*atEnd)(void*)) {
  pthread_t thread;
  pthread_key_create(&key, atEnd);
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
  call(mainEnv, "countThreads");
}

static void* attachAndKeep(void* unused) { return pthread_setspecific(key, attach()), NULL; }
static void* onlySetKey(void* unused) { return pthread_setspecific(key, &key), NULL; }
static void useAndDetach(void* env) { use(env), printf("detached %d\n", (*vm)->DetachCurrentThread(vm)); }
static void attachLate(void* unused) { useAndDetach(attach()); }
static void attachForGood(void* unused) { use(attach()); }
static void waitOneRound(void* env) {
  static int rounds;
  ++rounds == 1 ? (void)pthread_setspecific(key, env) : useAndDetach(env);
}

static void destroy(void) { printf("destroyed %d\n", (*vm)->DestroyJavaVM(vm)); }
static void atProcessEnd(void) { useAndDetach(mainEnv), use(attach()), destroy(); }

static void* callForEver(void* unused) {
  JNIEnv* env;
  (*vm)->AttachCurrentThreadAsDaemon(vm, (void**)&env, NULL);
  for (sem_post(&reached);;) (*env)->DeleteLocalRef(env, (*env)->NewStringUTF(env, "again"));
  return NULL;
}

static void destroyAmongDaemons(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, callForEver, NULL);
  sem_wait(&reached);
  destroy();
  usleep(50000);
}

static void stayForEver(JNIEnv* env, jclass type, jobject entered) {
  (*env)->CallVoidMethod(env, entered,
                         (*env)->GetMethodID(env, (*env)->GetObjectClass(env, entered), "countDown", "()V"));
  for (;;) pause();
}

static void destroyWithStuckDaemon(JNIEnv* env) {
  const JNINativeMethod method = {"stayForEver", "(Ljava/util/concurrent/CountDownLatch;)V", stayForEver};
  (*env)->RegisterNatives(env, (*env)->FindClass(env, "Linked"), &method, 1);
  call(env, "startStuckDaemon");
  destroy();
}

// Either way of dropping a result would fill the heap, if it kept the object.
static void dropResults(JNIEnv* env) {
  const jclass type = (*env)->FindClass(env, "Linked");
  const jmethodID large = methodOf(env, "large", "()Ljava/lang/Object;");
  for (int i = 0; i < 200 && !(*env)->ExceptionCheck(env); ++i) {
    (*env)->CallStaticVoidMethod(env, type, large);
    const jobject outer = (*env)->NewIntArray(env, 1);
    (*env)->PushLocalFrame(env, 1);
    (*env)->DeleteLocalRef(env, outer);
    (*env)->CallStaticObjectMethod(env, type, large);
    (*env)->PopLocalFrame(env, NULL);
  }
  printf("threw %d\n", (*env)->ExceptionCheck(env));
}

static void passWrongObjects(JNIEnv* env) {
  const jobject text = (*env)->NewStringUTF(env, "text");
  const jclass integer = (*env)->FindClass(env, "java/lang/Integer");
  const jfieldID type = (*env)->GetStaticFieldID(env, integer, "TYPE", "Ljava/lang/Class;");
  for (int i = 0; i < 4; ++i) {
    if (i == 0) (*env)->FromReflectedMethod(env, text);
    if (i == 1) (*env)->FromReflectedField(env, text);
    if (i == 2) (*env)->DefineClass(env, "A", text, (const jbyte*)"", 1);
    if (i == 3) (*env)->NewObjectArray(env, 1, (*env)->GetStaticObjectField(env, integer, type), NULL);
    (*env)->ExceptionDescribe(env);
  }
}

// Each call of a VM that has exited makes an error, and these are kept until there is no room for another.
static void fillHeapAfterExit(JNIEnv* env) {
  const jclass type = (*env)->FindClass(env, "Linked");
  const jclass ending = (*env)->FindClass(env, "java/lang/Error");
  const jclass outOfMemory = (*env)->FindClass(env, "java/lang/OutOfMemoryError");
  const jmethodID leave = methodOf(env, "exit", "()V");
  jobject error = NULL;
  do {
    (*env)->CallStaticVoidMethod(env, type, leave);
    error = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
  } while ((*env)->IsInstanceOf(env, error, ending) && !(*env)->IsInstanceOf(env, error, outOfMemory));
  printf("is an error %d\n", (*env)->IsInstanceOf(env, error, ending));
}

JNIEXPORT jint JNI_OnLoad_inside(JavaVM* loader, void* unused) { return puts("loaded"), JNI_VERSION_1_8; }
JNIEXPORT void JNI_OnUnload_inside(JavaVM* loader, void* unused) { isUnloaded = 1; }
JNIEXPORT jint JNI_OnLoad_old(JavaVM* loader, void* unused) { return JNI_VERSION_1_6; }
JNIEXPORT jint Java_Linked_00024Loads_answer(JNIEnv* env, jclass type) { return 42; }

static void loadStatically(JNIEnv* env) {
  const jclass system = (*env)->FindClass(env, "java/lang/System");
  for (call(env, "loadStatically"); !isUnloaded; usleep(1000))
    (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
  puts("unloaded");
}

static jint onPrint(FILE* stream, const char* format, va_list values) {
  char text[1024];
  vsnprintf(text, sizeof text, format, values);
  return printf("hook for %s: %s", stream == stdout ? "output" : "errors", text);
}
static void onExit(jint status) { printf("exit hook %d\n", status), exit(status + 1); }
static void onAbort(void) { puts("abort hook"), _exit(9); }

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  sem_init(&reached, 0, 0);
  jint (*create)(JavaVM**, void**, void*) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "JNI_CreateJavaVM");
  const char* scene = argv[2];
#define IS(name) (strcmp(scene, name) == 0)
  JavaVMOption options[16] = {{"exit", onExit}, {"abort", onAbort}};
  JavaVMInitArgs arguments = {JNI_VERSION_10, 2, options, IS("lenient")};
  if (IS("full")) options[0] = (JavaVMOption){"-Xmx8m", NULL};
  if (IS("print") || IS("fatal")) options[arguments.nOptions++] = (JavaVMOption){"vfprintf", onPrint};
  for (int i = 3; i < argc; ++i) options[arguments.nOptions++].optionString = argv[i];
  if (create(&vm, (void**)&mainEnv, &arguments) != JNI_OK) return puts("refused"), 1;

  if (IS("key")) inThread(attachAndKeep, useAndDetach);
  if (IS("second-round")) inThread(attachAndKeep, waitOneRound);
  if (IS("attach-in-key")) inThread(onlySetKey, attachLate);
  if (IS("never-detach")) inThread(attachAndKeep, NULL), inThread(onlySetKey, attachForGood), destroy();
  if (IS("atexit")) atexit(atProcessEnd);
  if (IS("daemons")) destroyAmongDaemons();
  if (IS("stuck")) destroyWithStuckDaemon(mainEnv);
  if (IS("drop")) dropResults(mainEnv);
  if (IS("full")) fillHeapAfterExit(mainEnv);
  if (IS("wrong")) passWrongObjects(mainEnv);
  if (IS("static")) loadStatically(mainEnv);
  if (IS("finder")) call(mainEnv, "loadFinder");
  if (IS("strict") || IS("lenient")) call(mainEnv, "property");
  if (IS("exit")) call(mainEnv, "exit");
  if (IS("fatal")) (*mainEnv)->FatalError(mainEnv, "on purpose");
  return 0;
}
