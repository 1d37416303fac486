// Keeps a few likely heads for each word, by a small log-linear model that scores every pair.
#pragma once

#include "parser/features/feature_templates.hpp"
#include "parser/learning/averaged_adagrad.hpp"

namespace pparc::parser {

// Stored pruner weights are in these units, so that sums of them are log-probabilities.
constexpr float kPrunerUnit = 1.f / 48;

struct Beam {
  int heads;
  float width;  // how far a head's log-probability may fall below the best
};

class Pruner {
 public:
  // Scores all arcs of the sentence.
  void score(const Tokens& tokens, WeightTable<Quantised> weights);

  // The log-probability of an arc, less that of the dependent's likeliest.
  float log_odds(int head, int dependent) const { return row(dependent)[head]; }

  // Each word's likeliest head. They need not form a tree.
  const Heads& guesses() const { return guesses_; }

  // Sets `heads` to those in the beam.
  void keep(int dependent, Beam beam, std::vector<int>& heads) const;

  // Drops all but the `count` likeliest of `heads`.
  void shorten(int dependent, size_t count, std::vector<int>& heads) const;

 private:
  const float* row(int dependent) const { return &log_odds_[dependent * guesses_.size()]; }

  FeatureSet<2> features_{kPrunerTemplates, 0};
  std::vector<float> log_odds_;
  Heads guesses_;
};

// One epoch of logistic loss on each word's choice of head, leaving out one of `folds` folds, or
// none if `held_out` is -1.
void train_pruner(const HashedCorpus& corpus, std::span<const int32_t> heads, int held_out,
                  int folds, AveragedAdaGrad& trainer, const Poll& poll);

}  // namespace pparc::parser
