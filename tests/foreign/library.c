/* The C side of Library.java. Each function changes its arguments in a way that shows where they arrived. */
#include <errno.h>
#include <jni.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

typedef struct {
  long whole;
  double part;
} Mixed;
typedef struct {
  float x, y, z;
} Floats;
typedef struct {
  double values[4];
} Doubles;
typedef struct {
  long values[5];
} Large;

Mixed mixed(Mixed a, signed char b, Floats c) { return (Mixed){a.whole * 10 + b, a.part + c.x * c.y - c.z}; }
Floats rotated(Floats a) { return (Floats){a.y, a.z, a.x}; }
Doubles reversed(int scale, Doubles a) {
  return (Doubles){{a.values[3], a.values[2], a.values[1], a.values[0] * scale}};
}

Large shifted(long first, Large a) {
  return (Large){{first, a.values[0], a.values[1], a.values[2], a.values[3]}};
}

double crowded(long a, float b, int c, double d, short e, long f, long g, long h, long i, int j, long k,
               double l, double m, double n, double o, double p, double q, float r) {
  const double all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r};
  double sum = 0;
  for (size_t at = 0; at < sizeof all / sizeof *all; ++at) sum = sum * 3 + all[at];
  return sum;
}

double alternating(int pairs, ...) {
  va_list values;
  va_start(values, pairs);
  double sum = 0;
  while (pairs-- > 0) {
    sum = sum * 3 + va_arg(values, int);
    sum = sum * 3 + va_arg(values, double);
  }
  va_end(values);
  return sum;
}

/* Its arguments have the types of the functions above. */
void call_back(__typeof__(mixed)* m, __typeof__(rotated)* r, __typeof__(reversed)* v, __typeof__(shifted)* s,
               __typeof__(crowded)* c) {
  const Mixed a = m((Mixed){4, 0.5}, -3, (Floats){1, 2, 3});
  const Floats b = r((Floats){1, 2, 3});
  const Doubles d = v(5, (Doubles){{1, 2, 3, 4}});
  const Large e = s(9, (Large){{1, 2, 3, 4, 5}});
  printf("%ld %g, %g %g %g, %g %g %g %g, %ld %ld %ld, %.0f\n", a.whole, a.part, b.x, b.y, b.z, d.values[0],
         d.values[1], d.values[2], d.values[3], e.values[0], e.values[1], e.values[4],
         c(1, 2, -3, 4, -5, 6, 7, 8, 9, -10, 11, 12, 13, 14, 15, 16, 17, 18));
  fflush(stdout);
}

static long (*at_exit)(long);
static void call_at_exit(void) { printf("at exit %ld\n", at_exit(20)); }

void remember(long (*function)(long)) {
  at_exit = function;
  atexit(call_at_exit);
}

/* As a sandbox does that lets no mapping become executable later. */
int refuse_late_code(void) {
  struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                 BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                                 BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
                                 BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

void map_in_place(long* values, int count, long (*function)(long)) {
  while (count-- > 0) values[count] = function(values[count]);
}

JNIEXPORT jlong JNICALL Java_Library_identity(JNIEnv* env, jclass type, jlong x) {
  (void)env, (void)type;
  return x;
}

JNIEXPORT void JNICALL Java_Library_mapInRegion(JNIEnv* env, jclass type, jlong function, jlongArray array) {
  (void)type;
  jlong* values = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  values[0] = ((jlong(*)(jlong))function)(values[0]);
  (*env)->ReleasePrimitiveArrayCritical(env, array, values, 0);
}
