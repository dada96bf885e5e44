#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

// Which of the JDK's code can bear an exception that it does not expect. Classes go by how their names begin.
namespace demi::jdk {

inline bool isAmong(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Whoever calls it is ready for an exception, as for one from the guest's code.
inline bool mayComputeForEver(std::string_view name) {
  return isAmong(name, {"java/util/regex/", "java/util/stream/", "java/math/"});
}

// It changes nothing but the objects of one computation.
inline bool onlyComputes(std::string_view name) {
  return mayComputeForEver(name) || name == "java/lang/String" ||
         isAmong(name,
                 {"java/util/function/", "java/util/Spliterator", "java/lang/Character", "java/lang/Math",
                  "java/lang/StringLatin1", "java/lang/StringUTF16", "java/lang/invoke/LambdaForm",
                  "java/lang/invoke/Invokers", "java/lang/invoke/DirectMethodHandle"});
}

// Its callers wait for a result, in no queue that they would have to leave.
inline bool onlyAwaits(std::string_view name) {
  return isAmong(name, {"java/util/concurrent/CompletableFuture", "java/util/concurrent/ForkJoinPool",
                        "java/util/concurrent/ForkJoinTask", "java/util/concurrent/locks/LockSupport",
                        "jdk/internal/misc/Unsafe"});
}

// A method of that name goes on waiting, and leaves the interrupt for whatever comes next.
inline bool ignoresInterrupts(std::string_view method) {
  return method == "lock" || method == "readLock" || method == "writeLock" ||
         method.ends_with("Uninterruptibly");
}

// Collections and locks, which threads may share and which come back unless they wait.
inline bool keepsStructures(std::string_view name) {
  return isAmong(name, {"java/util/", "java/lang/ThreadLocal", "java/lang/ref/",
                        "java/lang/AbstractStringBuilder"}) &&
         !onlyComputes(name);
}

// A collection's search. Whoever calls it is ready for an exception, as for one from an element's `equals`.
inline bool searches(std::string_view name, std::string_view method) {
  return keepsStructures(name) && isAmong(method, {"contains", "indexOf", "lastIndexOf"});
}

// That, or any other method of a collection's that changes nothing but an iterator.
inline bool onlyReads(std::string_view name, std::string_view method) {
  constexpr std::array kReaders{"hasNext", "next",      "checkForComodification",
                                "equals",  "hashCode",  "max",
                                "min",     "frequency", "disjoint"};
  return searches(name, method) || (keepsStructures(name) && std::ranges::count(kReaders, method) != 0);
}

// It calls a comparison with its structure half rearranged, or remembers for good what it is thrown.
inline bool needsCallsToReturn(std::string_view name) {
  return isAmong(name, {"java/util/TimSort", "java/util/ComparableTimSort", "java/util/PriorityQueue",
                        "java/util/concurrent/PriorityBlockingQueue", "java/util/HashMap$TreeNode",
                        "java/util/concurrent/ConcurrentHashMap$TreeBin", "java/lang/ClassLoader",
                        "java/lang/invoke/MethodHandleNatives", "java/lang/invoke/BootstrapMethodInvoker"});
}

inline bool isThrowable(std::string_view name) { return name == "java/lang/Throwable"; }

}  // namespace demi::jdk
