#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/model/object.h"

namespace demi {

// Runs of adjacent reference fields that a collection has yet to look at.
class PostponedRuns {
 public:
  static constexpr size_t kFieldsPerSlice = 256;

  bool isEmpty() const { return runs_.empty(); }
  [[gnu::noinline]] void add(std::span<Ref> fields) { runs_.push_back(fields); }
  void takeAllOf(PostponedRuns& other) {
    runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end());
    other.runs_.clear();
  }

  // Removes the first fields of the newest run.
  std::span<Ref> takeSlice() {
    std::span<Ref>& run = runs_.back();
    const std::span slice = run.first(std::min(run.size(), kFieldsPerSlice));
    run = run.subspan(slice.size());
    if (run.empty()) runs_.pop_back();
    return slice;
  }

 private:
  std::vector<std::span<Ref>> runs_;
};

}  // namespace demi
