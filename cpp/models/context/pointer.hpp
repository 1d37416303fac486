// Lets a word point at another word of its sentence, or at itself for "nothing":
//
//   score(word, target) = query(word) · key(target) + bias(word)[bucket(target - word)]
#pragma once

#include "math/tape.hpp"
#include "runtime/distance.hpp"

namespace pparc {

using runtime::distance_bucket;
using runtime::kDistanceBuckets;

class Pointer {
 public:
  // `scores` has a run for each word that points, with one value for each word of its sentence.
  struct Scores {
    Node scores;
    Indices offsets;
    Node features;  // of the words that point
  };

  Pointer(Layout& layout, const std::string& name, Index inputs, Index width);

  // `words` are ascending rows of `states`; `starts` cuts those rows into sentences.
  Scores operator()(Tape& tape, Node states, const Indices& starts, const Indices& words,
                    float dropout) const;

  // The same scores for inference, turned into probabilities by a softmax over each run.
  Scores probabilities(Tape& tape, Node states, const Indices& starts, const Indices& words) const;

  // The hidden layer from which each of `words` computes its query.
  Node features(Tape& tape, Node states, const Indices& words, float dropout) const {
    return tape.dropout(tape.relu(tape.linear(tape.gather(states, words), source_)), dropout);
  }

 private:
  Scores score(Tape& tape, Node sources, Node keys, const Indices& starts,
               const Indices& words) const;

  Linear source_, query_, key_;
};

}  // namespace pparc
