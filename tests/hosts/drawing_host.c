// A host of VMs that use java.desktop. Each argument is a step, on the newest VM that is left. Any word that
// is not listed in main is a method of Drawing.java.
#include <demi/demi.h>
#include <jni.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VMS = 8 };

static const char* const options[] = {"-Djava.class.path=.", "-Duser.home=.",
                                      "-Djdk.net.hosts.file=/dev/null"};
enum { OPTION_COUNT = sizeof options / sizeof *options };

// One of the two is set.
static struct Guest {
  demi_vm* vm;
  JavaVM* javaVm;
} guests[MOST_VMS];
static int count;

static void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "%s\n", what);
  exit(1);
}

static void check(demi_error* error) {
  if (error != NULL) require(0, demi_error_get_stack_trace(error));
}

static void create(uint32_t grants) {
  demi_config* config = demi_config_new();
  demi_config_add_class_path(config, ".");
  for (int i = 1; i < OPTION_COUNT; ++i) demi_config_add_option(config, options[i]);
  demi_config_grant(config, grants);
  guests[count] = (struct Guest){0};
  check(demi_create(config, &guests[count++].vm));
  demi_config_free(config);
}

static void createThroughJni(void) {
  JavaVMOption given[OPTION_COUNT];
  for (int i = 0; i < OPTION_COUNT; ++i) given[i].optionString = (char*)options[i];
  JavaVMInitArgs arguments = {.version = JNI_VERSION_10, .nOptions = OPTION_COUNT, .options = given};
  void* env;
  guests[count] = (struct Guest){0};
  require(JNI_CreateJavaVM(&guests[count++].javaVm, &env, &arguments) == JNI_OK, "no VM");
}

static void destroy(struct Guest guest) {
  if (guest.vm != NULL) return check(demi_destroy(guest.vm));
  require((*guest.javaVm)->DestroyJavaVM(guest.javaVm) == JNI_OK, "not destroyed");
}

static demi_method* methodOf(demi_vm* vm, const char* name) {
  demi_ref type;
  demi_method* method;
  check(demi_find_class(vm, (demi_ref){0}, "Drawing", &type));
  check(demi_find_method(vm, type, name, NULL, &method));
  return method;
}

static void call(struct Guest guest, const char* name) {
  if (guest.vm != NULL) return check(demi_call(guest.vm, methodOf(guest.vm, name), NULL, 0, NULL));
  JNIEnv* env;
  (*guest.javaVm)->AttachCurrentThread(guest.javaVm, (void**)&env, NULL);
  jclass type = (*env)->FindClass(env, "Drawing");
  (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, name, "()V"));
  (*env)->ExceptionDescribe(env);
}

static void* drawThrice(void* guest) {
  for (int i = 0; i < 3; ++i) call(*(struct Guest*)guest, "draw");
  return NULL;
}

static void drawTogether(void) {
  pthread_t threads[MOST_VMS];
  for (int i = 0; i < count; ++i) pthread_create(&threads[i], NULL, drawThrice, &guests[i]);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

static void missDeadline(demi_vm* vm, int millis) {
  demi_error* error = demi_call_within(vm, millis, methodOf(vm, "drawForever"), NULL, 0, NULL);
  require(error != NULL, "it returned");
  if (demi_error_get_kind(error) != DEMI_ERROR_DEADLINE) check(error);
  demi_error_free(error);
}

static void printMappedLibraries(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  for (char line[4096]; fgets(line, sizeof line, maps) != NULL;) {
    if (strstr(line, " r-xp ") != NULL && strchr(line, '/') != NULL) printf("mapped %s", strchr(line, '/'));
  }
  fclose(maps);
}

static void printAllocatedKilobytes(void) {
  const struct mallinfo2 figures = mallinfo2();
  printf("allocated %zu\n", (figures.uordblks + figures.hblkhd) / 1024);
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int i = 1; i < argc; ++i) {
    const char* step = argv[i];
    if (strcmp(step, "create") == 0) {
      create(DEMI_GRANT_NATIVE_LIBRARIES | DEMI_GRANT_FILES);
    } else if (strcmp(step, "create-without-files") == 0) {
      create(DEMI_GRANT_NATIVE_LIBRARIES);
    } else if (strcmp(step, "create-without-grants") == 0) {
      create(0);
    } else if (strcmp(step, "create-jni") == 0) {
      createThroughJni();
    } else if (strcmp(step, "destroy") == 0) {
      destroy(guests[--count]);
    } else if (strcmp(step, "together") == 0) {
      drawTogether();
    } else if (strcmp(step, "deadline") == 0) {
      missDeadline(guests[count - 1].vm, atoi(argv[++i]));
    } else if (strcmp(step, "mapped") == 0) {
      printMappedLibraries();
    } else if (strcmp(step, "allocated") == 0) {
      printAllocatedKilobytes();
    } else {
      call(guests[count - 1], step);
    }
  }
  return 0;
}
