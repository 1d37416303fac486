// Parts of a text and of its queries, for the context network's training and scoring.
#pragma once

#include "models/context/context_network.hpp"

namespace pparc {

// Some sentences of a text, with their words numbered anew.
struct ContextNetwork::Batch {
  Batch(const EncodedSentences& text, Examples sentences) : starts{0} {
    for (const int32_t s : sentences) {
      for (int32_t word = text.starts[s]; word < text.starts[s + 1]; ++word) words.push_back(word);
      starts.push_back(static_cast<int32_t>(words.size()));
    }
  }

  Indices starts;
  Indices words;  // their numbers in the text
};

// Appends query `q` of `from`, with its words renumbered.
inline void append(PPCandidates& to, const PPCandidates& from, Index q, int32_t shift) {
  if (to.offsets.empty()) to.offsets.push_back(0);
  to.prepositions.push_back(from.prepositions[q] + shift);
  to.objects.push_back(from.objects[q] + shift);
  for (Index c = from.offsets[q]; c < from.offsets[q + 1]; ++c) {
    to.candidates.push_back(from.candidates[c] + shift);
  }
  to.offsets.push_back(static_cast<int32_t>(to.candidates.size()));
}

}  // namespace pparc
