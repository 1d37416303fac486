// Lets a word point at another word of its sentence, or at itself for "nothing":
//
//   score(word, target) = query(word) · key(target) + bias(word)[bucket(target - word)]
#pragma once

#include "math/tape.hpp"

namespace pparc {

inline constexpr Index kDistanceBuckets = 32;

// Exact up to 10 words on either side, then ever coarser.
inline int32_t distance_bucket(Index offset) {
  const Index far = std::abs(offset);
  const Index step = far <= 10 ? far : 11 + (far > 12) + (far > 15) + (far > 20) + (far > 30);
  return static_cast<int32_t>(kDistanceBuckets / 2 + (offset < 0 ? -step : step));
}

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

  // The same in inference, with each run's softmax. `keys` is filled in if it is empty, and spares
  // a later call on the same states most of its work.
  Scores probabilities(Tape& tape, Node states, const Indices& starts, const Indices& words,
                       Node& keys) const;

  // What each of `words` makes its query from.
  Node features(Tape& tape, Node states, const Indices& words, float dropout) const {
    return tape.dropout(tape.relu(tape.linear(tape.gather(states, words), source_)), dropout);
  }

 private:
  Scores score(Tape& tape, Node sources, Node keys, const Indices& starts,
               const Indices& words) const;

  Linear source_, query_, key_;
};

}  // namespace pparc
