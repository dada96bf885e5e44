#include "runtime/snapshot/seeds.h"

#include <fmt/core.h>
#include <sys/random.h>

#include <cerrno>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "runtime/jdk/fresh.h"
#include "runtime/jdk/layouts.h"
#include "runtime/loader/class_registry.h"
#include "runtime/objects/boot_classes.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/instances.h"

namespace demi {
namespace {

constexpr uint32_t kBytesOfRandomSeed = 6;

struct SeedPlace {
  SavedRef object;
  uint32_t offset;
  uint32_t size;
};

// Each kind of generator keeps an AtomicLong, from which it seeds those that are made without a seed.
Handle seedIn(JavaThread& thread, const Field& field) {
  if (!field.access.isStatic() || field.type != JavaType::Reference) return {};
  const Class* generator = thread.vm.jdk().find(jdk::kRandomGenerator);
  if (generator == nullptr || !field.holder->isSubtypeOf(*generator)) return {};
  const auto value = mirrorOf(thread, *field.holder).get<Handle>(field.offset);
  return isInstanceOf(value, jdk::kAtomicLong) ? value : Handle();
}

// One that was given a seed has the golden gamma. One that was split off does not tell from which.
bool mayBeSelfSeeded(JavaThread& thread, const Handle& splittable) {
  const Class& type = splittable.type();
  const auto golden = mirrorOf(thread, type).get<int64_t>(thread.vm.jdk()[jdk::kSplittableGoldenGamma]);
  return hasRun(type, jdk::kNewSplittableRandom) && getField(splittable, jdk::kSplittableGamma) != golden;
}

}  // namespace

void fillRandomly(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = getrandom(bytes.data(), bytes.size(), 0);
    if (count < 0 && errno != EINTR)
      throw SnapshotError(fmt::format("the system gives no random numbers: {}", std::strerror(errno)));
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

void saveSeeds(JavaThread& thread, const Instances& instances, SnapshotWriter& out) {
  std::vector<SeedPlace> places;
  const auto addLong = [&](const Handle& object, jdk::FieldRow field) {
    places.push_back({.object = object.ref(), .offset = fieldOffset(object, field), .size = sizeof(int64_t)});
  };
  thread.vm.classes().visitGroups([&](const ClassGroup& group) {
    for (const Class* type : group.classes) {
      if (!type->isTrusted || !type->isInitialized()) continue;
      for (const Field& field : type->fields) {
        if (const Handle seed = seedIn(thread, field)) addLong(seed, jdk::kAtomicLongValue);
      }
    }
  });
  instances.forEach(jdk::kThread, [&](const Handle& each) {
    if (getField(each, jdk::kThreadRandomSeed) != 0) addLong(each, jdk::kThreadRandomSeed);
  });
  instances.forEach(jdk::kRandom, [&](const Handle& random) {
    const bool isSelfSeeded = random.get<bool>(jdk::kIsSelfSeededOffset);
    if (isSelfSeeded) {
      addLong(getField(random, jdk::kRandomSeed), jdk::kAtomicLongValue);
      places.back().size = kBytesOfRandomSeed;
    }
    if (isSelfSeeded || isInstanceOf(random, jdk::kSecureRandom))
      setSavedField(out, random, jdk::kRandomHasGaussian, false);
  });
  instances.forEach(jdk::kSplittableRandom, [&](const Handle& splittable) {
    if (mayBeSelfSeeded(thread, splittable)) addLong(splittable, jdk::kSplittableSeed);
  });
  const LoadedJdk& known = thread.vm.jdk();
  for (const auto field : jdk::kSecureSeeds) {
    instances.forEach(known.nameOf(field).holder, [&](const Handle& generator) {
      if (const Handle bytes = getField(generator, field)) {
        places.push_back({.object = bytes.ref(),
                          .offset = Array::kDataOffset,
                          .size = static_cast<uint32_t>(bytes.length())});
      }
    });
  }
  for (const auto field : jdk::kSecureLeftovers) {
    instances.forEach(known.nameOf(field).holder,
                      [&](const Handle& generator) { setSavedField(out, generator, field, 0); });
  }
  out.putArray(places);
}

void restoreSeeds(JavaThread& thread, SnapshotReader& in) {
  const NoSafepointScope noSafepoint;
  for (const auto [object, offset, size] : in.takeArray<SeedPlace>())
    fillRandomly({thread.heap.decode(object)->at<std::byte>(offset), size});
}

void shuffleSets(JavaThread& thread) {
  uint32_t salt = 0;
  fillRandomly(std::as_writable_bytes(std::span(&salt, 1)));
  setStatic(thread, jdk::kSetOrderSalt, int64_t{salt});
  setStatic(thread, jdk::kSetOrderIsReversed, salt % 2 == 0);
}

}  // namespace demi
