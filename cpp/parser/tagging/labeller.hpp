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
  void run(Tokens& tokens, const Heads& heads, std::span<const HookRow> rows,
           FeatureDropout& dropout, Chosen&& chosen) {
    tokens.describe(heads);
    feature_set_.prepare(tokens, dropout);
    if (tokens.has_opinions()) prepare_opinions(tokens, heads, rows, dropout);
    for (int word = 1; word <= tokens.words(); ++word) {
      const int head = heads[word];
      Links links = tokens.links(head, word);
      links[Agreement] = tokens.agreement(head, word);
      features_ = feature_set_({head, word}, links);
      if (tokens.has_opinions()) {
        links[Extra] = tokens.kinship(head, word);
        add_to(stacked_[word], features_);
        add_to(stacked_[word], opinion_set_({head, word}, links));
        features_ = stacked_[word];
      }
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
  static constexpr size_t kMostHookFeatures = 32;  // of one arc, so that its scores fit in 16 bits

  static void add_to(std::vector<Hash>& all, std::span<const Hash> more) {
    all.insert(all.end(), more.begin(), more.end());
  }

  // Each word begins with the hooks' features on its arc, joined with the model's relation.
  void prepare_opinions(const Tokens& tokens, const Heads& heads, std::span<const HookRow> rows,
                        FeatureDropout& dropout) {
    opinion_set_.prepare(tokens, dropout);
    stacked_.resize(std::max(stacked_.size(), heads.size()));
    for (auto& features : stacked_) features.clear();
    for (const auto& [word, head, feature] : rows) {
      if (heads[word] != head || stacked_[word].size() == kMostHookFeatures) continue;
      const Opinion& opinion = tokens.opinion(word);
      stacked_[word].push_back(
          combine(mix(feature + 1), opinion.head == head ? opinion.relation : 0));
    }
  }

  bool may_stand(int label, int head) const {
    return uses_[label] & (head == 0 ? kUnderRoot : kUnderWord);
  }

  Classifier<Weight> classifier_;
  LabelUses uses_;
  FeatureSet<2> feature_set_{kLabelTemplates, 0}, opinion_set_{kOpinionLabelTemplates, 1};
  std::vector<std::vector<Hash>> stacked_;  // all of each word's features, if there are opinions
  std::span<const Hash> features_;
};

// One epoch, on gold trees.
void train_labeller(const HashedCorpus& corpus, std::span<const int32_t> heads,
                    std::span<const int32_t> labels, LabelUses uses, AveragedAdaGrad& trainer,
                    const Poll& poll);

}  // namespace pparc::parser
