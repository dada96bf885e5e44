// A JNI library that goes through the whole function table. Natives.java drives it.
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define NATIVE(result, name, ...) \
  JNIEXPORT result JNICALL Java_Natives_##name(JNIEnv* env, jclass natives __VA_OPT__(, ) __VA_ARGS__)
#define NOTE(...) snprintf(notes + strlen(notes), sizeof notes - strlen(notes), __VA_ARGS__)

// TYPE(the name in functions, the C type, the descriptor, the instance member of Values, the static one)
#define PRIMITIVES(TYPE)                 \
  TYPE(Boolean, jboolean, "Z", "z", "Z") \
  TYPE(Byte, jbyte, "B", "b", "B")       \
  TYPE(Char, jchar, "C", "c", "C")       \
  TYPE(Short, jshort, "S", "s", "S")     \
  TYPE(Int, jint, "I", "i", "I")         \
  TYPE(Long, jlong, "J", "j", "J")       \
  TYPE(Float, jfloat, "F", "f", "F")     \
  TYPE(Double, jdouble, "D", "d", "D")

static JavaVM* vm;
static char notes[4096];

static jstring takeNotes(JNIEnv* env) {
  jstring text = JNI(NewStringUTF, notes);
  notes[0] = 0;
  return text;
}

static jmethodID methodOf(JNIEnv* env, jobject object, const char* name, const char* descriptor) {
  return JNI(GetMethodID, JNI(GetObjectClass, object), name, descriptor);
}

static void note(JNIEnv* env, jobject object) {
  jstring text = JNI(CallObjectMethod, object, methodOf(env, object, "toString", "()Ljava/lang/String;"));
  const char* utf = JNI(GetStringUTFChars, text, NULL);
  NOTE("%s; ", utf);
  JNI(ReleaseStringUTFChars, text, utf);
}

static jint one(JNIEnv* env, jclass natives) { return 1; }
static jint two(JNIEnv* env, jclass natives) { return 2; }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* loading, void* reserved) {
  JNIEnv* env;
  vm = loading;
  if ((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  const JNINativeMethod method = {"registered", "()I", one};
  JNI(RegisterNatives, JNI(FindClass, "Natives"), &method, 1);
  return JNI_VERSION_10;
}

NATIVE(jstring, spread, jbyte b, jdouble d0, jchar c, jfloat f0, jshort s, jdouble d1, jboolean z, jlong j0,
       jobject o, jfloat f1, jdouble d2, jdouble d3, jdouble d4, jdouble d5, jfloat f2, jdouble d6, jint i0,
       jlong j1, jint i1, jint i2, jint i3, jint i4, jlong j2, jstring last) {
  NOTE("%d %d %d %d %ld %d %d %ld %d %d %d %d %ld ", b, c, s, z, j0, o == NULL, i0, j1, i1, i2, i3, i4, j2);
  NOTE("%g %g %g %g %g %g %g %g %g %g ", d0, f0, d1, f1, d2, d3, d4, d5, f2, d6);
  note(env, last);
  return takeNotes(env);
}

// These return more bits than Java declares.
NATIVE(jint, narrowBoolean, jint bits) { return bits; }
NATIVE(jint, narrowByte, jint bits) { return bits; }
NATIVE(jint, narrowChar, jint bits) { return bits; }
NATIVE(jfloat, half, jfloat value) { return value / 2; }
NATIVE(jint, over_1loaded__I, jint value) { return -value; }
NATIVE(jint, over_1loaded___3Ljava_lang_String_2, jarray values) { return JNI(GetArrayLength, values); }
NATIVE(jint, caf_000e9) { return JNI(GetVersion); }

// Called often enough to get direct wrappers. What it does with its JNIEnv, if anything, is up to `how`.
JNIEXPORT jobject JNICALL Java_Natives_choose(JNIEnv* env, jobject self, jint how, jdouble weight, jobject a,
                                              jobject b) {
  if (how == 0) return weight < 0 ? self : b;
  jclass type = JNI(GetObjectClass, self);
  if (how == 1) JNI(CallStaticVoidMethod, type, JNI(GetStaticMethodID, type, "churn", "()V"));
  if (how == 2) JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), "chosen");
  if (how == 3) {
    JNI(PushLocalFrame, 1);  // and never popped
    JNI(DeleteLocalRef, b);
    return JNI(GetObjectRefType, a) == JNILocalRefType ? JNI(NewLocalRef, a) : NULL;
  }
  return b == NULL ? self : a;
}

NATIVE(jdouble, weigh, jboolean usesEnv, jbyte b, jfloat f, jshort s, jlong j) {
  if (usesEnv && !JNI(IsSameObject, natives, JNI(FindClass, "Natives"))) return 0;
  return b + f * s + j;
}

NATIVE(void, register, jint which) {
  const JNINativeMethod methods[] = {
      {"registered", "()I", two}, {"churn", "()V", two}, {"absent", "()V", two}};
  which < 3 ? JNI(RegisterNatives, natives, &methods[which], 1) : JNI(UnregisterNatives, natives);
}

JNIEXPORT jboolean JNICALL Java_Natives_holdsOwnLock(JNIEnv* env, jobject self) {
  jclass thread = JNI(FindClass, "java/lang/Thread");
  jmethodID holdsLock = JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
  // Not in the order of a block structure.
  JNI(MonitorEnter, thread);
  JNI(MonitorEnter, self);
  JNI(MonitorExit, thread);
  JNI(MonitorExit, self);
  return JNI(CallStaticBooleanMethod, thread, holdsLock, self) &&
         !JNI(CallStaticBooleanMethod, thread, holdsLock, thread);
}

JNIEXPORT void JNICALL Java_Natives_runLocked(JNIEnv* env, jobject self, jobject action) {
  (void)self;
  JNI(CallVoidMethod, action, JNI(GetMethodID, JNI(GetObjectClass, action), "run", "()V"));
}

static jobject constructFromList(JNIEnv* env, jclass type, jmethodID constructor, ...) {
  va_list list;
  va_start(list, constructor);
  jobject object = JNI(NewObjectV, type, constructor, list);
  va_end(list);
  return object;
}

// Each value goes through every form of call, and every kind of field, on its way into `copy`.
static void copyValues(JNIEnv* env, jobject values, jobject copy, ...) {
  jclass type = JNI(GetObjectClass, values);
  va_list none;
  va_start(none, copy);
#define COPY(Name, T, descriptor, member, staticMember)                                                    \
  {                                                                                                        \
    jmethodID get = JNI(GetMethodID, type, member, "()" descriptor);                                       \
    jmethodID getStatic = JNI(GetStaticMethodID, type, staticMember, "()" descriptor);                     \
    jfieldID field = JNI(GetFieldID, type, member, descriptor);                                            \
    jfieldID staticField = JNI(GetStaticFieldID, type, staticMember, descriptor);                          \
    JNI(SetStatic##Name##Field, type, staticField, JNI(Get##Name##Field, values, field));                  \
    JNI(SetStatic##Name##Field, type, staticField, JNI(CallStatic##Name##Method, type, getStatic));        \
    JNI(SetStatic##Name##Field, type, staticField, JNI(CallStatic##Name##MethodV, type, getStatic, none)); \
    JNI(SetStatic##Name##Field, type, staticField, JNI(CallStatic##Name##MethodA, type, getStatic, NULL)); \
    JNI(Set##Name##Field, copy, field, JNI(GetStatic##Name##Field, type, staticField));                    \
    JNI(Set##Name##Field, copy, field, JNI(Call##Name##Method, copy, get));                                \
    JNI(Set##Name##Field, copy, field, JNI(Call##Name##MethodV, copy, get, none));                         \
    JNI(Set##Name##Field, copy, field, JNI(Call##Name##MethodA, copy, get, NULL));                         \
    JNI(Set##Name##Field, copy, field, JNI(CallNonvirtual##Name##Method, copy, type, get));                \
    JNI(Set##Name##Field, copy, field, JNI(CallNonvirtual##Name##MethodV, copy, type, get, none));         \
    JNI(Set##Name##Field, copy, field, JNI(CallNonvirtual##Name##MethodA, copy, type, get, NULL));         \
  }
  PRIMITIVES(COPY)
  COPY(Object, jobject, "Ljava/lang/Object;", "l", "L")
  va_end(none);
}

NATIVE(jstring, everyType, jobject values) {
  jclass type = JNI(GetObjectClass, values);
  jmethodID constructor = JNI(GetMethodID, type, "<init>", "(ZBCSIJFDLjava/lang/Object;)V");
  const jvalue arguments[] = {{.z = 1},  {.b = -1},   {.c = 65535}, {.s = -2},     {.i = 3},
                              {.j = -4}, {.f = 5.5f}, {.d = 6.5},   {.l = natives}};
  note(env, JNI(NewObject, type, constructor, 1, -1, 65535, -2, 3, -4L, 5.5f, 6.5, natives));
  note(env, constructFromList(env, type, constructor, 0, 1, 2, 3, 4, 1L << 40, 6.5f, 7.5, NULL));
  note(env, JNI(NewObjectA, type, constructor, arguments));
  jobject copy = JNI(AllocObject, type);
  copyValues(env, values, copy);
  note(env, copy);
  JNI(CallNonvirtualVoidMethodA, copy, type, constructor, arguments);
  note(env, copy);
  return takeNotes(env);
}

NATIVE(jstring, everyArray, jobjectArray arrays) {
  jsize index = 0;
#define SHUFFLE(Name, T, ...)                                                 \
  {                                                                           \
    T##Array given = JNI(GetObjectArrayElement, arrays, index);               \
    T##Array made = JNI(New##Name##Array, 4);                                 \
    T region[2];                                                              \
    JNI(Get##Name##ArrayRegion, given, 1, 2, region);                         \
    JNI(Set##Name##ArrayRegion, made, 2, 2, region);                          \
    T* elements = JNI(Get##Name##ArrayElements, made, NULL);                  \
    elements[0] = elements[3];                                                \
    JNI(Release##Name##ArrayElements, made, elements, JNI_COMMIT);            \
    elements[1] = elements[3];                                                \
    JNI(Release##Name##ArrayElements, made, elements, index % 2 * JNI_ABORT); \
    JNI(SetObjectArrayElement, arrays, index++, made);                        \
  }
  PRIMITIVES(SHUFFLE)
  note(env, JNI(GetObjectArrayElement, JNI(NewObjectArray, 3, JNI(GetObjectClass, natives), natives), 2));
  return takeNotes(env);
}

NATIVE(jstring, strings, jstring text) {
  const jsize length = JNI(GetStringLength, text);
  jchar region[2];
  char utfRegion[8] = "1234567";
  JNI(GetStringRegion, text, 1, 2, region);
  JNI(GetStringUTFRegion, text, 1, 2, utfRegion);
  NOTE("%d %d %x %x %zu", length, JNI(GetStringUTFLength, text), region[0], region[1], strlen(utfRegion));

  const char* utf = JNI(GetStringUTFChars, text, NULL);
  const jchar* chars = JNI(GetStringChars, text, NULL);
  for (const char* at = utf; *at != 0; ++at) NOTE(" %02hhx", *at);
  NOTE(" %d", JNI(CallBooleanMethod, JNI(NewStringUTF, utf),
                  methodOf(env, text, "equals", "(Ljava/lang/Object;)Z"), JNI(NewString, chars, length)));
  JNI(ReleaseStringChars, text, chars);
  JNI(ReleaseStringUTFChars, text, utf);
  chars = JNI(GetStringCritical, text, NULL);
  NOTE(" %x", chars[length - 1]);
  JNI(ReleaseStringCritical, text, chars);
  return takeNotes(env);
}

NATIVE(jstring, classes, jbyteArray file, jobject loader) {
  jclass derived = JNI(FindClass, "Natives$Derived");
  jclass base = JNI(GetSuperclass, derived);
  jclass named = JNI(FindClass, "Natives$Named");
  jobject object = JNI(AllocObject, derived);
  jmethodID kind = JNI(GetMethodID, base, "kind", "()Ljava/lang/String;");
  note(env, JNI(CallObjectMethod, object, kind));
  note(env, JNI(CallNonvirtualObjectMethod, object, base, kind));
  note(env, JNI(CallObjectMethod, object, JNI(GetMethodID, base, "name", "()Ljava/lang/String;")));
  note(env, JNI(FindClass, "[[LNatives;"));
  note(env, JNI(GetModule, JNI(FindClass, "java/sql/Date")));
  NOTE("%d %d %d %d %d; ", JNI(GetSuperclass, named) == NULL, JNI(IsAssignableFrom, derived, named),
       JNI(IsAssignableFrom, base, derived), JNI(IsInstanceOf, NULL, base), JNI(IsInstanceOf, file, base));

  jfieldID garbage = JNI(GetStaticFieldID, natives, "garbage", "Ljava/lang/Object;");
  jobject method = JNI(ToReflectedMethod, base, kind, JNI_FALSE);
  jobject field = JNI(ToReflectedField, natives, garbage, JNI_TRUE);
  note(env, method);
  note(env, field);
  NOTE("%d %d; ", JNI(FromReflectedMethod, method) == kind, JNI(FromReflectedField, field) == garbage);

  jbyte* bytes = JNI(GetByteArrayElements, file, NULL);
  jclass defined = JNI(DefineClass, NULL, loader, bytes, JNI(GetArrayLength, file));
  JNI(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
  note(env, defined);
  NOTE("%d", JNI(IsSameObject, defined, JNI(FindClass, "Natives$Plugin")));
  return takeNotes(env);
}

NATIVE(jstring, references) {
  jmethodID churn = JNI(GetStaticMethodID, natives, "churn", "()V");
  jobject local = JNI(NewStringUTF, "local");
  NOTE("%d %d; ", JNI(EnsureLocalCapacity, 100), JNI(PushLocalFrame, 4));
  jobject global = JNI(NewGlobalRef, JNI(NewStringUTF, "global"));
  jweak kept = JNI(NewWeakGlobalRef, global);
  jweak lost = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "lost"));
  jobject survivor = JNI(PopLocalFrame, JNI(NewStringUTF, "survivor"));
  jobject deleted = JNI(NewIntArray, 1);
  jweak alsoLost = JNI(NewWeakGlobalRef, deleted);
  JNI(DeleteLocalRef, deleted);
  // Together these would not fit the heap.
  for (int i = 0; i < 2000; ++i) JNI(DeleteLocalRef, JNI(NewByteArray, 50000));
  JNI(CallStaticVoidMethod, natives, churn);

  const jobject alive[] = {local, global, JNI(NewLocalRef, kept), survivor};
  for (int i = 0; i < 4; ++i) note(env, alive[i]);
  NOTE("%d %d %d %d; ", JNI(GetObjectRefType, NULL), JNI(GetObjectRefType, local),
       JNI(GetObjectRefType, global), JNI(GetObjectRefType, kept));
  NOTE("%d %d %d", JNI(IsSameObject, lost, NULL), JNI(NewLocalRef, alsoLost) == NULL,
       JNI(IsSameObject, kept, global));
  JNI(DeleteGlobalRef, global);
  JNI(DeleteWeakGlobalRef, kept);
  JNI(DeleteWeakGlobalRef, lost);
  JNI(DeleteWeakGlobalRef, alsoLost);
  return takeNotes(env);
}

NATIVE(jobject, fail, jint how, jobjectArray strings) {
  jclass exception = JNI(FindClass, "java/io/IOException");
  jint numbers[2];
  switch (how) {
    case 0: JNI(ThrowNew, exception, "message"); break;
    case 1: JNI(ThrowNew, exception, NULL); break;
    case 2: JNI(Throw, JNI(AllocObject, exception)); break;
    case 3: return JNI(FindClass, "java.lang.String");
    case 4: JNI(GetMethodID, natives, "churn", "()V"); break;
    case 5: JNI(GetMethodID, exception, "<init>", "(I)V"); break;
    case 6: JNI(GetFieldID, natives, "garbage", "Ljava/lang/Object;"); break;
    case 7: return JNI(AllocObject, JNI(FindClass, "java/lang/Number"));
    case 8: return JNI(GetObjectArrayElement, strings, 1);
    case 9: JNI(SetObjectArrayElement, strings, 0, natives); break;
    case 10: JNI(GetIntArrayRegion, JNI(NewIntArray, 2), 1, 2, numbers); break;
    case 11: JNI(SetIntArrayRegion, JNI(NewIntArray, 2), 1, -1, numbers); break;
    case 12: JNI(GetStringRegion, JNI(NewStringUTF, "a"), 1, 1, (jchar*)numbers); break;
    case 13: return JNI(NewLongArray, -1);
    case 14: return JNI(CallObjectMethod, NULL, methodOf(env, strings, "toString", "()Ljava/lang/String;"));
    default: return JNI(DefineClass, "Broken", NULL, (const jbyte*)"text", 4);
  }
  return natives;
}

NATIVE(jstring, recover, jobject action) {
  jobject result = JNI(CallObjectMethod, action, methodOf(env, action, "call", "()Ljava/lang/Object;"));
  jthrowable exception = JNI(ExceptionOccurred);
  NOTE("%d %d ", result == NULL, JNI(ExceptionCheck));
  JNI(ExceptionClear);
  NOTE("%d ", JNI(MonitorExit, action) < 0);
  JNI(ExceptionClear);
  JNI(Throw, exception);
  JNI(ExceptionDescribe);
  NOTE("%d ", JNI(ExceptionCheck));
  note(env, exception);
  return takeNotes(env);
}

NATIVE(jint, recurse, jint depth) {
  return JNI(CallStaticIntMethod, natives, JNI(GetStaticMethodID, natives, "recurseInJava", "(I)I"), depth);
}

NATIVE(jobject, buffers, jobject direct, jobject heap) {
  if (JNI(GetDirectBufferAddress, heap) != NULL || JNI(GetDirectBufferCapacity, heap) != -1) return NULL;
  return JNI(NewDirectByteBuffer, JNI(GetDirectBufferAddress, direct), JNI(GetDirectBufferCapacity, direct));
}

NATIVE(jlong, sumCritically, jintArray from, jintArray to) {
  const jsize length = JNI(GetArrayLength, from);
  jint* source = JNI(GetPrimitiveArrayCritical, from, NULL);
  jint* target = JNI(GetPrimitiveArrayCritical, to, NULL);
  jlong sum = 0;
  for (jsize i = 0; i < length; ++i) sum += target[i] = source[i];
  JNI(ReleasePrimitiveArrayCritical, to, target, 0);
  JNI(ReleasePrimitiveArrayCritical, from, source, JNI_ABORT);
  return sum;
}

// It breaks the rules of a critical region, as the JDK's own libraries do.
NATIVE(void, fillAroundCall, jintArray array, jobject action) {
  jint* elements = JNI(GetPrimitiveArrayCritical, array, NULL);
  elements[0] = 1;
  JNI(CallVoidMethod, action, JNI(GetMethodID, JNI(GetObjectClass, action), "run", "()V"));
  elements[1] = 2;
  JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
}

static void* visit(void* group) {
  JavaVMAttachArgs arguments = {JNI_VERSION_1_8, "visitor", group};
  JNIEnv* env;
  for (int isDaemon = 0; isDaemon < 2; ++isDaemon) {
    NOTE("%d ", (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8));
    isDaemon ? (*vm)->AttachCurrentThreadAsDaemon(vm, (void**)&env, &arguments)
             : (*vm)->AttachCurrentThread(vm, (void**)&env, &arguments);
    jclass natives = JNI(FindClass, "Natives");
    note(env, JNI(CallStaticObjectMethod, natives,
                  JNI(GetStaticMethodID, natives, "describeThread", "()Ljava/lang/String;")));
    NOTE("%d ", (*vm)->DetachCurrentThread(vm));
    arguments.group = NULL;
  }
  return NULL;
}

NATIVE(jstring, fromOwnThread, jobject group) {
  pthread_t thread;
  JavaVM* own;
  void* unsupported;
  pthread_create(&thread, NULL, visit, JNI(NewGlobalRef, group));
  pthread_join(thread, NULL);
  JNI(GetJavaVM, &own);
  NOTE("%d %d %d", own == vm, (*vm)->DetachCurrentThread(vm), (*vm)->GetEnv(vm, &unsupported, 0x7f0000));
  return takeNotes(env);
}
