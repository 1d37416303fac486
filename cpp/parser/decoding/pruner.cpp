#include "parser/decoding/pruner.hpp"

namespace pparc::parser {
namespace {

// Scores each head of a word, relative to the best, which it returns.
template <class Weight>
int score_heads(const Tokens& tokens, FeatureSet<2>& features, WeightTable<Weight> weights,
                float unit, int dependent, std::span<float> scores) {
  for (int head = 0; head <= tokens.words(); ++head) {
    scores[head] = head == dependent
                       ? kImpossible
                       : weights(features({head, dependent}, tokens.links(head, dependent)));
  }
  const auto best = std::ranges::max_element(scores);
  const float top = *best;
  for (float& score : scores) score = (score - top) * unit;
  return static_cast<int>(best - scores.begin());
}

struct PrunerTrainer {
  static constexpr float kNegligible = 0.02f;

  void operator()(int64_t sentence, FeatureDropout& dropout, SparseGradient& gradient) {
    const SentenceOffsets& sentences = corpus.sentences;
    if (sentences.fold(sentence, folds) == held_out) return;
    tokens.assign(corpus, sentence);
    features.prepare(tokens, dropout);
    odds.resize(tokens.words() + 1);
    for (int dependent = 1; dependent <= tokens.words(); ++dependent) {
      const int gold = sentences.of(heads, sentence)[dependent - 1];
      score_heads(tokens, features, weights, 1, dependent, odds);
      float total = 0;
      for (float& value : odds) total += value = std::exp(value);
      for (int head = 0; head <= tokens.words(); ++head) {
        const float error = (head == gold) - odds[head] / total;
        if (std::abs(error) > kNegligible) {
          gradient.add(features({head, dependent}, tokens.links(head, dependent)), error);
        }
      }
    }
  }

  const HashedCorpus& corpus;
  std::span<const int32_t> heads;
  int held_out, folds;
  WeightTable<float> weights;
  Tokens tokens{};
  FeatureSet<2> features{kPrunerTemplates, 0};
  std::vector<float> odds{};
};

}  // namespace

void Pruner::score(const Tokens& tokens, WeightTable<Quantised> weights) {
  FeatureDropout none;
  features_.prepare(tokens, none);
  const size_t size = tokens.words() + 1;
  log_odds_.resize(size * size);
  guesses_.assign(size, 0);
  for (int dependent = 1; dependent <= tokens.words(); ++dependent) {
    const auto scores = std::span(log_odds_).subspan(dependent * size, size);
    guesses_[dependent] = score_heads(tokens, features_, weights, kPrunerUnit, dependent, scores);
  }
}

void Pruner::keep(int dependent, Beam beam, std::vector<int>& heads) const {
  heads.resize(guesses_.size());
  size_t kept = 0;
  for (int head = 0; head < std::ssize(guesses_); ++head) {
    heads[kept] = head;
    kept += log_odds(head, dependent) >= -beam.width;
  }
  heads.resize(kept);
  shorten(dependent, beam.heads, heads);
}

void Pruner::shorten(int dependent, size_t count, std::vector<int>& heads) const {
  if (heads.size() <= count) return;
  std::ranges::nth_element(heads, heads.begin() + count, std::greater{},
                           [&](int head) { return std::pair(log_odds(head, dependent), head); });
  heads.resize(count);
}

void train_pruner(const HashedCorpus& corpus, std::span<const int32_t> heads, int held_out,
                  int folds, AveragedAdaGrad& trainer, const Poll& poll) {
  trainer.run_epoch(corpus.sentences, poll, [&](const InterruptCheck&) {
    return PrunerTrainer{corpus, heads, held_out, folds, trainer.weights()};
  });
}

}  // namespace pparc::parser
