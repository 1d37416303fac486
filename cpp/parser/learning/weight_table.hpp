// Tables of weights that feature hashes index: floats in training, bytes ever after.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "math/prefetch.hpp"
#include "parser/features/hash.hpp"

namespace pparc::parser {

using Quantised = int8_t;

// Where features live in a table whose size is a power of two.
class Slots {
 public:
  explicit Slots(size_t size)
      : mask_(static_cast<uint32_t>(size - 1)), bits_(std::popcount(mask_)) {}

  uint32_t of(Hash feature) const { return feature & mask_; }

  // The first of `width` weights, one for each class. Rows overlap, as most of a row is near zero.
  uint32_t row(Hash feature, int width) const { return std::min(of(feature), mask_ + 1 - width); }

  // Which of `owners` equal stretches of the table holds the slot.
  int owner(uint32_t slot, int owners) const {
    return static_cast<int>((uint64_t{slot} * owners) >> bits_);
  }

 private:
  uint32_t mask_;
  int bits_;
};

template <class Weight>
class WeightTable {
 public:
  // Enough for 258 features of one byte.
  using Sum = std::conditional_t<std::is_integral_v<Weight>, int16_t, float>;

  explicit WeightTable(std::span<const Weight> values)
      : values_(values.data()), slots_(values.size()) {}

  float operator()(std::span<const Hash> features) const {
    std::common_type_t<Sum, int> sums[4] = {};
    for (; features.size() >= 4; features = features.subspan(4)) {
      for (size_t i = 0; i < 4; ++i) sums[i] += values_[slots_.of(features[i])];
    }
    for (const Hash feature : features) sums[0] += values_[slots_.of(feature)];
    return static_cast<float>((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }

  // The score of each class. Their number must be a multiple of `kClassBlock`.
  static constexpr int kClassBlock = 16;
  void score_classes(std::span<const Hash> features, std::span<Sum> scores) const {
    const auto width = static_cast<int>(scores.size());
    for (const Hash feature : features) prefetch(values_ + slots_.row(feature, width), width);
    std::ranges::fill(scores, 0);
    for (const Hash feature : features) {
      add_row(values_ + slots_.row(feature, width), scores.data(), width / kClassBlock);
    }
  }

 private:
  static void add_row(const Weight* __restrict row, Sum* __restrict sums, int blocks) {
    for (; blocks > 0; --blocks, row += kClassBlock, sums += kClassBlock) {
      for (int i = 0; i < kClassBlock; ++i) sums[i] += row[i];
    }
  }

  const Weight* values_;
  Slots slots_;
};

// The negative gradient of one sentence's loss, sorted by the thread that will apply it.
class SparseGradient {
 public:
  struct Change {
    uint32_t slot;
    float amount;
  };

  SparseGradient(size_t table_size, int owners) : slots_(table_size), changes_(owners) {}

  void add(std::span<const Hash> features, float amount) {
    for (const Hash feature : features) push(slots_.of(feature), amount);
  }

  void add_to_class(std::span<const Hash> features, int width, int index, float amount) {
    for (const Hash feature : features) push(slots_.row(feature, width) + index, amount);
  }

  void clear() {
    for (auto& changes : changes_) changes.clear();
  }

  std::span<const Change> changes(int owner) const { return changes_[owner]; }

 private:
  void push(uint32_t slot, float amount) {
    changes_[slots_.owner(slot, static_cast<int>(changes_.size()))].push_back({slot, amount});
  }

  Slots slots_;
  std::vector<std::vector<Change>> changes_;
};

// Stands in for `WeightTable` in any scoring code, which then records the gradient of its score.
struct GradientRecorder {
  SparseGradient& gradient;
  float amount;

  float operator()(std::span<const Hash> features) const {
    gradient.add(features, amount);
    return 0;
  }
};

}  // namespace pparc::parser
