/* A host that does to its own process what its arguments say, in order. "create" makes a VM, "work" has it
 * run Strain.work, and "calls" crosses into it so often that pauses come to rely on membarrier. */
#define _GNU_SOURCE
#include <demi/demi.h>
#include <errno.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOT_PERMITTED = 77 };

static demi_vm* vm;

#ifdef THREAD_LOCAL_BYTES
_Thread_local char threadLocals[THREAD_LOCAL_BYTES];
#endif

static void check(demi_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", demi_error_get_message(error));
  exit(1);
}

/* The machine's own settings may rule a step out. */
static void attempt(long result) {
  if (result != 0) exit(NOT_PERMITTED);
}

static void create(void) {
  demi_config* config = demi_config_new();
  demi_config_add_class_path(config, ".");
  check(demi_create(config, &vm));
  demi_config_free(config);
}

static void call(const char* name, int times) {
  demi_ref type;
  demi_method* method = NULL;
  check(demi_find_class(vm, (demi_ref){0}, "Strain", &type));
  check(demi_find_method(vm, type, name, NULL, &method));
  for (int i = 0; i < times; i++) {
    demi_value result;
    check(demi_call(vm, method, NULL, 0, &result));
    if (result.as.i != 1) exit(2);
  }
}

/* Refuses a system call to every thread, if its third argument has all of `bits`. */
static void refuse(unsigned number, unsigned bits) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {.len = sizeof(steps) / sizeof(steps[0]), .filter = steps};
  attempt(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  attempt(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter));
}

static void limit(int resource, rlim_t bytes) {
  attempt(setrlimit(resource, &(struct rlimit){bytes, bytes}));
}

/* As a user who is not root, and may lock this much. */
static void limitLocking(rlim_t bytes) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct capabilities[2];
  limit(RLIMIT_MEMLOCK, bytes);
  attempt(syscall(SYS_capget, &header, capabilities));
  capabilities[0].effective &= ~(1U << CAP_IPC_LOCK);
  attempt(syscall(SYS_capset, &header, capabilities));
}

// The peak. That of getrusage may be the parent's, from before exec.
static void printResident(void) {
  FILE* status = fopen("/proc/self/status", "r");
  if (status == NULL) return;
  char line[256];
  for (long kilobytes; fgets(line, sizeof line, status) != NULL;) {
    if (sscanf(line, "VmHWM: %ld", &kilobytes) == 1) printf("%ld\n", kilobytes / 1024);
  }
  fclose(status);
}

static bool is(const char* step, const char* name) { return strcmp(step, name) == 0; }

static void take(const char* step) {
  if (is(step, "create")) create();
  if (is(step, "work")) call("work", 1);
  if (is(step, "calls")) call("one", 600000);
  if (is(step, "overflow")) call("overflow", 1);
  if (is(step, "destroy")) check(demi_destroy(vm));
  if (is(step, "megabytes")) printResident();
  if (is(step, "lock-now")) attempt(mlockall(MCL_CURRENT));
  if (is(step, "lock-future")) attempt(mlockall(MCL_FUTURE));
  if (is(step, "lock-on-fault")) attempt(mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT));
  if (is(step, "little-locking")) limitLocking((rlim_t)8 << 20);
  if (is(step, "small-files")) limit(RLIMIT_FSIZE, 4096);
  if (is(step, "small-stack")) limit(RLIMIT_STACK, (rlim_t)256 << 10);
  if (is(step, "no-memfd")) refuse(SYS_memfd_create, 0);
  if (is(step, "no-statx")) refuse(SYS_statx, 0);
  if (is(step, "no-membarrier")) refuse(SYS_membarrier, 0);
  if (is(step, "no-affinity")) refuse(SYS_sched_setaffinity, 0);
  if (is(step, "no-mremap")) refuse(SYS_mremap, 0);
  if (is(step, "no-madvise")) refuse(SYS_madvise, 0);
  if (is(step, "no-new-code")) refuse(SYS_mprotect, PROT_EXEC);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) take(argv[i]);
  return 0;
}
