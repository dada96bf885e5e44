// A library that uses the process as C and C++ code does. See Owner.java.
#include <jni.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <new>
#include <thread>

namespace {

struct Statics {
  ~Statics() {
    isDestroyed = true;
    // Long enough for a thread that still runs to notice.
    usleep(50'000);
  }
  std::atomic<bool> isDestroyed{false};
} statics;

sem_t caught;
JavaVM* vm;

void collectGarbage() {
  JNIEnv* env = nullptr;
  vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
  env->ExceptionDescribe();
  vm->DetachCurrentThread();
}

bool isMisaligned(void* block, size_t alignment) {
  return reinterpret_cast<uintptr_t>(block) % alignment != 0;
}

}  // namespace

extern "C" {

void Java_Owner_leaveUnfinished(JNIEnv* env, jclass) {
  env->GetJavaVM(&vm);
  std::printf("buffered\n");
  std::fputs("buffered in a file", std::fopen("unfinished", "w"));
  std::atexit([] {
    collectGarbage();
    std::thread(collectGarbage).join();
    std::puts("atexit");
  });
}

void Java_Owner_useStatics(JNIEnv*, jclass) {
  if (statics.isDestroyed) _exit(99);
}

void Java_Owner_stayForEver(JNIEnv* env, jclass, jobject entered) {
  env->CallVoidMethod(entered, env->GetMethodID(env->GetObjectClass(entered), "countDown", "()V"));
  for (;;) pause();
}

void Java_Owner_checkAllocators(JNIEnv*, jclass) {
  int misaligned = 0;
  for (size_t alignment = 16; alignment <= 4096; alignment *= 2) {
    for (size_t i = 0; i < 200; ++i) {
      const size_t size = alignment * (1 + i % 4);
      void* block = nullptr;
      misaligned += posix_memalign(&block, alignment, size) != 0 || isMisaligned(block, alignment);
      misaligned += isMisaligned(std::aligned_alloc(alignment, size), alignment);
      misaligned += isMisaligned(operator new(size, std::align_val_t{alignment}), alignment);
    }
  }
  std::printf("misaligned %d\n", misaligned);
  try {
    std::printf("%p\n", operator new(SIZE_MAX / 4));
  } catch (const std::bad_alloc&) {
    std::puts("bad_alloc");
  }
}

// The shell is left out, since it may clear the mask.
void Java_Owner_startChildren(JNIEnv*, jclass) {
  if (fork() == 0) execlp("grep", "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status", nullptr);
  int status = 0;
  wait(&status);
  for (const char* command : {"kill -TERM $$", "kill -PIPE $$", "kill -INT $$"})
    std::printf("%d %d\n", WTERMSIG(std::system(command)), WTERMSIG(pclose(popen(command, "r"))));
}

jboolean Java_Owner_catchesOwnSignal(JNIEnv*, jclass) {
  sem_init(&caught, 0, 0);
  for (const int number : {SIGUSR1, SIGWINCH, SIGINT}) {
    std::signal(number, [](int) { sem_post(&caught); });
    kill(getpid(), number);
    while (sem_wait(&caught) != 0) continue;
  }
  return JNI_TRUE;
}

void Java_Owner_send(JNIEnv*, jclass, jint number) { kill(getpid(), number); }
}
