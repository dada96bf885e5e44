#include "runtime/foreign/downcall.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "core/base/bits.h"
#include "runtime/natives/internal/unsafe.h"
#include "runtime/threads/java_thread.h"

namespace demi {

bool DowncallPlan::isPlain(std::span<const JavaType> types, JavaType resultType) const {
  if (arguments.front() != CPlace::Function || results.size() > 1 ||
      std::ranges::count(types, JavaType::Reference) != 0)
    return false;
  std::array<size_t, 2> used{};
  for (size_t i = 1; i < types.size(); ++i) {
    const bool floats = isFloating(types[i]);
    if (arguments[i] != placeOfScalar(used[floats ? 1 : 0]++, floats) || arguments[i] == CPlace::FirstOnStack)
      return false;
  }
  return results.empty() ||
         results.front() == (isFloating(resultType) ? CPlace::FirstFloating : CPlace::FirstGeneral);
}

Slot DowncallPlan::call(JavaThread& thread, std::span<const JavaType> types, const Slot* values) const {
  // Room for the longest list of arguments would add 2 KB to every call.
  const size_t size = (std::to_underlying(CPlace::FirstOnStack) + stackWords) * sizeof(uint64_t);
  const CFrame frame(static_cast<uint64_t*>(__builtin_alloca(size)));
  bool passesObjects = false;
  for (auto type = types.begin(); const CPlace place : arguments) {
    BareRef base = Ref::Null;
    if (*type == JavaType::Reference) {
      base = (values++)->as<BareRef>();
      ++type;
    }
    frame[place] = isWide(*type) ? values->bits : static_cast<uint64_t>(values->as<int32_t>());
    if (base != Ref::Null) {
      const NoSafepointScope noSafepoint;
      frame[place] =
          std::bit_cast<uint64_t>(unsafeAddress<void>(thread, base, values->as<int64_t>(), noSafepoint));
      passesObjects = true;
    }
    values += slotsOf(*type++);
  }

  // Objects must stay where they are while C has their addresses, as in one of JNI's critical regions.
  if (passesObjects) {
    ++thread.criticalRegions;
  } else {
    thread.enterBlocked();
  }
  frame.call(stackWords);
  if (capturesErrno) storeUnaligned(std::bit_cast<std::byte*>(frame[CPlace::ErrnoBuffer]), int32_t{errno});
  if (passesObjects) --thread.criticalRegions;
  thread.leaveBlocked();

  if (results.size() > 1) frame.storeResults(results, std::bit_cast<std::byte*>(frame[CPlace::ReturnBuffer]));
  return {results.size() == 1 ? frame[results.front()] : 0};
}

}  // namespace demi
