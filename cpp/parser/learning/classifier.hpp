// A choice among classes from hashed features, as the tagger and the labeller make it.
#pragma once

#include <limits>

#include "parser/learning/weight_table.hpp"

namespace pparc::parser {

template <class Weight>
class Classifier {
 public:
  explicit Classifier(WeightTable<Weight> weights) : weights_(weights) {}

  // The best of `classes` classes that is `allowed`, or 0 if none is.
  template <class Allowed>
  int choose(std::span<const Hash> features, int classes, Allowed&& allowed) {
    constexpr int kBlock = WeightTable<Weight>::kClassBlock;
    scores_.resize((classes + kBlock - 1) / kBlock * kBlock);
    weights_.score_classes(features, scores_);
    classes_ = classes;
    return std::max(best(allowed), 0);
  }

  // After `choose`.
  float score(int index) const { return scores_[index]; }

  // After `choose`: asks for a step unless `gold` beat every other class by a margin of 1.
  void learn(std::span<const Hash> features, int gold, SparseGradient& gradient) const {
    const int rival = best([&](int index) { return index != gold; });
    if (rival < 0 || scores_[gold] >= scores_[rival] + 1) return;
    const auto width = static_cast<int>(scores_.size());
    gradient.add_to_class(features, width, gold, 1);
    gradient.add_to_class(features, width, rival, -1);
  }

 private:
  using Sum = typename WeightTable<Weight>::Sum;

  template <class Allowed>
  int best(Allowed&& allowed) const {
    int winner = -1;
    Sum top = std::numeric_limits<Sum>::lowest();
    for (int index = 0; index < classes_; ++index) {
      if (scores_[index] > top && allowed(index)) winner = index, top = scores_[index];
    }
    return winner;
  }

  WeightTable<Weight> weights_;
  std::vector<Sum> scores_;
  int classes_ = 0;
};

}  // namespace pparc::parser
