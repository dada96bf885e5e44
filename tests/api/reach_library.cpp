// A JNI library for Reach.java.
#include <cstdint>

extern "C" __attribute__((visibility("default"))) int32_t Java_Reach_answer(void* /*env*/, void* /*type*/) {
  return 42;
}
