#pragma once

namespace demi {

// A value that one thread fills in and others read without a lock: whoever sees it also sees what it leads
// to. All zero bytes is a valid state, and compiled code reads it as a plain T.
template <class T>
class Published {
 public:
  T get() const {
    T value;
    __atomic_load(&value_, &value, __ATOMIC_ACQUIRE);
    return value;
  }
  void set(T value) { __atomic_store(&value_, &value, __ATOMIC_RELEASE); }

  // For handshakes in which each of two threads writes one word and then reads the other's.
  T getInOrder() const { return __atomic_load_n(&value_, __ATOMIC_SEQ_CST); }
  void setInOrder(T value) { __atomic_store_n(&value_, value, __ATOMIC_SEQ_CST); }

  // The first value set this way wins, and is returned to every caller.
  T setOnce(T value) {
    T found{};
    return __atomic_compare_exchange(&value_, &found, &value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
               ? value
               : found;
  }

 private:
  T value_{};
};

// A statistic that threads update without synchronizing, at the price of a lost count now and then.
template <class T>
class Racy {
 public:
  T get() const { return __atomic_load_n(&value_, __ATOMIC_RELAXED); }
  void set(T value) { __atomic_store_n(&value_, value, __ATOMIC_RELAXED); }
  T increment() {
    const T value = get() + 1;
    set(value);
    return value;
  }

 private:
  T value_{};
};

}  // namespace demi
