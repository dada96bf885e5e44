#pragma once

#include "tests/gc/toy_world.h"

namespace demi {

// Nodes that are replaced and linked to each other at random, and a model of what they should hold. Each has
// an array, now and then a large one, and one of references points back at its node.
class RandomGraph {
 public:
  explicit RandomGraph(ToyWorld& world) : world_(world), table_(world.array(kSlots)), models_(kSlots) {
    for (size_t slot = 0; slot < kSlots; ++slot) replace(slot);
  }

  void mutate(size_t steps) {
    for (size_t step = 0; step < steps; ++step) {
      replace(random(kSlots));
      // Linking to a leaf keeps chains of replaced nodes from growing for ever.
      const size_t holder = random(kSlots);
      const size_t other = random(kSlots);
      if (random(2) == 0) {
        table_.element(holder).set(kLeft, table_.element(other).get<Handle>(kLeft));
        models_[holder].leaf = models_[other].leaf;
      } else {
        const Handle leaf = world_.node(++nextValue_);
        table_.element(holder).set(kLeft, leaf);
        models_[holder].leaf = nextValue_;
      }
    }
  }

  bool matchesModel() const {
    for (size_t slot = 0; slot < kSlots; ++slot) {
      const Handle node = table_.element(slot);
      const Handle leaf = node.get<Handle>(kLeft);
      const Handle array = node.get<Handle>(kRight);
      if (node.get<int64_t>(kValue) != models_[slot].value) return false;
      if ((leaf ? leaf.get<int64_t>(kValue) : 0) != models_[slot].leaf) return false;
      if (&array.type() != &world_.bytesClass && array.element(array.length() - 1) != node) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kSlots = 1000;

  struct Model {
    int64_t value = 0;
    int64_t leaf = 0;
  };

  size_t random(size_t bound) {
    seed_ = (seed_ * 6364136223846793005U) + 1442695040888963407U;
    return (seed_ >> 33) % bound;
  }

  void replace(size_t slot) {
    const Handle node = world_.node(++nextValue_);
    const size_t length = random(400) == 0 ? random(150'000) : random(400);
    const bool hasReferences = random(2) == 0;
    const Handle array = hasReferences ? world_.array(length + 1) : world_.bytes(length);
    if (hasReferences) array.setElement(length, node);
    node.set(kRight, array);
    table_.setElement(slot, node);
    models_[slot] = {.value = nextValue_};
  }

  ToyWorld& world_;
  Handle table_;
  std::vector<Model> models_;
  uint64_t seed_ = 1;
  int64_t nextValue_ = 0;
};

}  // namespace demi
