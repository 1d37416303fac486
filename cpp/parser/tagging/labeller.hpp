// Names the relation of each arc in a finished tree.
#pragma once

#include "parser/features/feature_templates.hpp"
#include "parser/learning/averaged_adagrad.hpp"
#include "parser/learning/classifier.hpp"

namespace pparc::parser {

// For each label, where it may stand.
enum LabelUse : int32_t { kUnderWord = 1, kUnderRoot = 2 };
using LabelUses = std::span<const int32_t>;

template <class Weight>
class Labeller {
 public:
  Labeller(WeightTable<Weight> weights, LabelUses uses) : classifier_(weights), uses_(uses) {}

  // Calls chosen(word, label) for each word.
  template <class Chosen>
  void run(Tokens& tokens, const Heads& heads, FeatureDropout& dropout, Chosen&& chosen) {
    tokens.describe(heads);
    feature_set_.prepare(tokens, dropout);
    for (int word = 1; word <= tokens.words(); ++word) {
      const int head = heads[word];
      Links links = tokens.links(head, word);
      links[Agreement] = tokens.agreement(head, word);
      features_ = feature_set_({head, word}, links);
      chosen(word, classifier_.choose(features_, static_cast<int>(uses_.size()),
                                      [&](int label) { return may_stand(label, head); }));
    }
  }

  // Both from within `chosen`. A label that may not stand under this head scores -∞.
  void write_scores(int head, float* scores) const {
    for (int label = 0; label < std::ssize(uses_); ++label) {
      scores[label] = may_stand(label, head) ? classifier_.score(label) : kImpossible;
    }
  }
  void learn(int gold, SparseGradient& gradient) const {
    classifier_.learn(features_, gold, gradient);
  }

 private:
  bool may_stand(int label, int head) const {
    return uses_[label] & (head == 0 ? kUnderRoot : kUnderWord);
  }

  Classifier<Weight> classifier_;
  LabelUses uses_;
  FeatureSet<2> feature_set_{kLabelTemplates, 0};
  std::span<const Hash> features_;
};

// One epoch, on gold trees.
void train_labeller(const HashedCorpus& corpus, std::span<const int32_t> heads,
                    std::span<const int32_t> labels, LabelUses uses, AveragedAdaGrad& trainer,
                    const Poll& poll);

}  // namespace pparc::parser
