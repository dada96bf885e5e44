// Unsafe's loads, stores and atomics. Each takes an object and an offset, or null and an address.
#include "runtime/natives/internal/unsafe.h"
#include "runtime/natives/native.h"

namespace demi {
namespace {

// A boolean is any byte, and plain accesses may be unaligned.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t,
                                  std::conditional_t<std::is_same_v<T, BareRef>, Ref, T>>;

// A reference that Java is given may be the referent of a weak one, which a collector that is marking must
// hear of.
template <class T>
T keptAlive(const JavaThread& thread, T value) {
  if constexpr (std::is_same_v<T, BareRef>) thread.heap.keepAlive(value);
  return value;
}

template <class T>
T getPlain(JavaThread& thread, BareRef /*unsafe*/, BareRef object, int64_t offset) {
  const NoSafepointScope noSafepoint;
  return keptAlive(
      thread,
      static_cast<T>(loadUnaligned<Stored<T>>(unsafeAddress<void>(thread, object, offset, noSafepoint))));
}

template <class T>
void putPlain(JavaThread& thread, BareRef /*unsafe*/, BareRef object, int64_t offset, T value) {
  const NoSafepointScope noSafepoint;
  storeUnaligned(unsafeAddress<void>(thread, object, offset, noSafepoint), value);
}

template <class T>
T getVolatile(JavaThread& thread, BareRef /*unsafe*/, BareRef object, int64_t offset) {
  const NoSafepointScope noSafepoint;
  Stored<T> value;
  __atomic_load(unsafeAddress<Stored<T>>(thread, object, offset, noSafepoint), &value, __ATOMIC_SEQ_CST);
  return keptAlive(thread, static_cast<T>(value));
}

template <class T>
void putVolatile(JavaThread& thread, BareRef /*unsafe*/, BareRef object, int64_t offset, T value) {
  const NoSafepointScope noSafepoint;
  auto* address = unsafeAddress<Stored<T>>(thread, object, offset, noSafepoint);
  if constexpr (std::is_same_v<T, BareRef>) {
    thread.heap.storeVolatile(address, value);
  } else {
    Stored<T> stored = value;
    __atomic_store(address, &stored, __ATOMIC_SEQ_CST);
  }
}

void putReference(JavaThread& thread, BareRef /*unsafe*/, BareRef object, int64_t offset, BareRef value) {
  const NoSafepointScope noSafepoint;
  thread.heap.store(unsafeAddress<Ref>(thread, object, offset, noSafepoint), value);
}

template <class T>
T compareAndExchange(JavaThread& thread, BareRef /*unsafe*/, BareRef object, int64_t offset, T expected,
                     T value) {
  const NoSafepointScope noSafepoint;
  auto* address = unsafeAddress<Stored<T>>(thread, object, offset, noSafepoint);
  if constexpr (std::is_same_v<T, BareRef>) {
    return keptAlive<T>(thread, thread.heap.compareAndExchange(address, expected, value));
  } else {
    __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
  }
}

template <class T>
bool compareAndSet(JavaThread& thread, BareRef unsafe, BareRef object, int64_t offset, T expected, T value) {
  return compareAndExchange(thread, unsafe, object, offset, expected, value) == expected;
}

template <int kOrder>
void fence(JavaThread& /*thread*/) {
  __atomic_thread_fence(kOrder);
}

}  // namespace

// clang-format off
#define DEMI_UNSAFE_ACCESSORS(Name, code, T, plainStore) \
  {"get" #Name, "(Ljava/lang/Object;J)" code, kNative<getPlain<T>>}, \
  {"put" #Name, "(Ljava/lang/Object;J" code ")V", kNative<plainStore>}, \
  {"get" #Name "Volatile", "(Ljava/lang/Object;J)" code, kNative<getVolatile<T>>}, \
  {"put" #Name "Volatile", "(Ljava/lang/Object;J" code ")V", kNative<putVolatile<T>>}
#define DEMI_UNSAFE_ATOMICS(Name, code, T) \
  {"compareAndSet" #Name, "(Ljava/lang/Object;J" code code ")Z", kNative<compareAndSet<T>>}, \
  {"compareAndExchange" #Name, "(Ljava/lang/Object;J" code code ")" code, kNative<compareAndExchange<T>>}
// clang-format on

DEMI_NATIVES(UnsafeAccess, "jdk/internal/misc/Unsafe") = {
    DEMI_UNSAFE_ACCESSORS(Reference, "Ljava/lang/Object;", BareRef, putReference),
    DEMI_UNSAFE_ACCESSORS(Int, "I", int32_t, putPlain<int32_t>),
    DEMI_UNSAFE_ACCESSORS(Long, "J", int64_t, putPlain<int64_t>),
    DEMI_UNSAFE_ACCESSORS(Boolean, "Z", bool, putPlain<bool>),
    DEMI_UNSAFE_ACCESSORS(Byte, "B", int8_t, putPlain<int8_t>),
    DEMI_UNSAFE_ACCESSORS(Char, "C", char16_t, putPlain<char16_t>),
    DEMI_UNSAFE_ACCESSORS(Short, "S", int16_t, putPlain<int16_t>),
    DEMI_UNSAFE_ACCESSORS(Float, "F", float, putPlain<float>),
    DEMI_UNSAFE_ACCESSORS(Double, "D", double, putPlain<double>),
    DEMI_UNSAFE_ATOMICS(Reference, "Ljava/lang/Object;", BareRef),
    DEMI_UNSAFE_ATOMICS(Int, "I", int32_t),
    DEMI_UNSAFE_ATOMICS(Long, "J", int64_t),
    {"loadFence", "()V", kNative<fence<__ATOMIC_ACQUIRE>>, jdk::k17},
    {"storeFence", "()V", kNative<fence<__ATOMIC_RELEASE>>, jdk::k17},
    {"fullFence", "()V", kNative<fence<__ATOMIC_SEQ_CST>>},
};

#undef DEMI_UNSAFE_ACCESSORS
#undef DEMI_UNSAFE_ATOMICS

}  // namespace demi
