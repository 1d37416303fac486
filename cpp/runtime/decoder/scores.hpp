// What goes into the decoder, from any network, and what comes out.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "runtime/decoder/label_set.hpp"

namespace pparc::runtime {

inline constexpr int kLongestSentence = 2000;

struct InputWord {
  std::string_view form;
  bool is_tagged = false;  // A tag that is given is kept, whether or not the network knows it.
  int tag_number = -1, fine_tag_number = -1;  // indices into the `LabelSet`
  WordClass word_class = WordClass::other;
  Upos tag = Upos::none;
  std::string_view lemma, morphology;  // as they were given, or empty
  ValidatedFeatures features;
  int pinned_head = -1;
};

struct InputSentence {
  std::span<const InputWord> words;  // up to `kLongestSentence`
  int language = kNoLanguage;        // an index into the `LabelSet`
  bool has_features = false;         // Whether its words were given their `morphology`.
};

inline size_t count_words(std::span<const InputSentence> sentences) {
  size_t count = 0;
  for (const InputSentence& sentence : sentences) count += sentence.words.size();
  return count;
}

struct Rows {
  const float* operator[](int row) const { return values + static_cast<ptrdiff_t>(row) * stride; }

  const float* values = nullptr;
  int stride = 0;
};

// Logits, with a row for each word of a sentence, counted from 0.
struct Scores {
  // The score of the arc from `head` to `word`. Both are positions, and the root's is 0.
  float arc(int word, int head) const { return arcs[word - 1][(head == 0 ? word : head) - 1]; }

  int size;
  Rows tags, fine_tags;
  Rows prepositions;           // the logit that the word is the preposition of a PP
  Rows arcs;                   // log-probabilities of its heads; its own place stands for the root
  Rows as_dependent, as_head;  // the two halves of the relation layer's input
};

struct Candidate {
  int head;
  double probability;
};

struct PP {
  // The likeliest candidate. A tie goes to the later word.
  const Candidate& best() const {
    const auto less = [](auto& a, auto& b) { return a.probability < b.probability; };
    return *std::max_element(candidates.rbegin(), candidates.rend(), less);
  }

  // Of the preposition and the object, the upper one depends on the head, and the lower on it.
  int upper(Convention convention) const {
    return convention.attaches_objects ? object : preposition;
  }
  int lower(Convention convention) const {
    return convention.attaches_objects ? preposition : object;
  }

  int preposition = 0, object = 0;
  float probability = 0;                // the probability that the two form a PP
  std::vector<Candidate> candidates{};  // in ascending order; their probabilities sum to 1
  std::vector<float> supersenses{};
  int corrected_head = 0, corrected_supersense = -1;  // if a user has given them
};

inline constexpr int kLikeliestHeads = 3;

// The network's own tag for a word, and the relation that it would have under each likeliest head.
struct ProposedLabels {
  Upos tag = Upos::none;
  std::array<const Relation*, kLikeliestHeads> relations{};
};

struct Analysis {
  std::vector<int> tags, fine_tags;  // the network's own, even if tags were given
  std::vector<PP> pps;               // in the order of their prepositions
  Tree tree;                         // with heads and relations only if they were asked for
  int language = kNoLanguage;

  // Each of these is empty unless it was asked for, and the network predicts it.
  std::vector<std::array<Candidate, kLikeliestHeads>> heads;  // each word's, best first
  std::vector<ProposedLabels> labels;                         // of those arcs
  std::vector<std::string> features;  // ExtPos and Typo are in the tree instead.
  std::vector<std::string> lemmas;
};

inline void log_softmax(std::span<float> scores) {
  const float top = std::ranges::max(scores);
  float sum = 0;
  for (float& score : scores) sum += (score -= top) > -20 ? std::exp(score) : 0;
  const float normaliser = std::log(sum);
  for (float& score : scores) score -= normaliser;
}

template <class Real>
void softmax(std::span<Real> scores) {
  const Real top = std::ranges::max(scores);
  Real sum = 0;
  for (Real& score : scores) sum += score = std::exp(std::max<Real>(score - top, -60));
  for (Real& score : scores) score /= sum;
}

}  // namespace pparc::runtime
