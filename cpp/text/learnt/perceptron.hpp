// The averaged perceptron of Collins (2002), with a margin and with dropout of features.
#pragma once

#include <array>
#include <functional>
#include <random>
#include <span>
#include <unordered_map>

#include "text/learnt/hashed_table.hpp"

namespace pparc::text {

// The hashes of the features of one thing that may be chosen.
class Features {
 public:
  template <class... Keys>
  void add(Keys... keys) {
    ((hashes_[size_++] = Key(keys).hash()), ...);
  }

  const uint32_t* begin() const { return hashes_.data(); }
  const uint32_t* end() const { return hashes_.data() + size_; }

 private:
  std::array<uint32_t, 63> hashes_;
  size_t size_ = 0;
};

inline int64_t score(const HashedTable& weights, const Features& features) {
  int64_t sum = 0;
  for (const uint32_t hash : features) sum += weights[hash];
  return sum;
}

struct TrainingSettings {
  int epochs;
  int margin;           // by which the right choice must win, counted in updates of one feature
  double dropout;       // the share of the features that each example is not shown
  size_t most_weights;  // Only so many are kept, the largest first.
  std::function<void()> check_interrupt;
};

class Perceptron {
 public:
  explicit Perceptron(const TrainingSettings& settings) : settings_(settings) {}

  // Calls `learn` with the index of each example, in a new order for each epoch. Returns the
  // averaged weights, in tenths of an update.
  HashedTable train(size_t n_examples, const std::function<void(size_t)>& learn);

  // These two are for `learn`. They leave out the features that its example is not shown.
  int64_t score(const Features& features) const;
  void update(const Features& features, int change);

 private:
  bool is_shown(uint32_t hash) const { return (hash ^ salt_) * 0x85ebca6bu >= least_shown_; }

  TrainingSettings settings_;
  uint32_t least_shown_ = static_cast<uint32_t>(settings_.dropout * UINT32_MAX), salt_ = 0;
  HashedTable weights_;
  std::unordered_map<uint32_t, int64_t> lags_;  // the sum of each update times its step
  int64_t step_ = 1;
};

struct Choice {
  std::vector<Features> options;
  size_t right;
};

// Weights under which the right option of each choice has the highest score.
HashedTable learn_choices(std::span<const Choice> choices, const TrainingSettings& settings);

}  // namespace pparc::text
