// Data and interface of the models that score each candidate alone.
#pragma once

#include <numeric>

#include "models/loss.hpp"
#include "models/training_loop.hpp"
#include "models/word_inputs.hpp"

namespace pparc {

struct PPBatch {
  Index size() const { return std::ssize(objects); }

  WordInputs words;
  Indices prepositions, objects;  // per phrase: a word
  BinaryFeatures preposition_bits, object_bits;
  Indices offsets;       // per phrase, into the candidates
  Indices heads, nexts;  // per candidate: its word, and the word after or -1
  Indices positions;     // per candidate: which of the model's matrices it takes
  BinaryFeatures head_bits;
  std::vector<float> targets;
};

// The candidates of some phrases, sorted by position so that each matrix makes one product.
struct CandidateRows {
  CandidateRows(const PPBatch& phrases, Examples examples, Index n_positions)
      : starts(n_positions + 1) {
    // Shuffled examples lie all over memory, and in this short loop the misses overlap.
    for (const int32_t example : examples) {
      const int32_t first = phrases.offsets[example];
      prefetch(&phrases.positions[first]);
      prefetch(&phrases.heads[first]);
      prefetch(&phrases.targets[first]);
      prefetch(&phrases.words.rows[phrases.prepositions[example]]);
      prefetch(&phrases.words.rows[phrases.objects[example]]);
    }
    const auto for_each_candidate = [&](auto visit) {
      for (int32_t owner = 0; owner < std::ssize(examples); ++owner) {
        const int32_t* range = &phrases.offsets[examples[owner]];
        for (int32_t c = range[0]; c < range[1]; ++c) visit(owner, c, phrases.positions[c]);
      }
    };
    for_each_candidate([&](int32_t, int32_t, int32_t position) { ++starts[position + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    candidates.resize(starts.back());
    owners.resize(starts.back());
    rows.reserve(starts.back());
    Indices next = starts;
    for_each_candidate([&](int32_t owner, int32_t candidate, int32_t position) {
      const int32_t row = rows.emplace_back(next[position]++);
      candidates[row] = candidate;
      owners[row] = owner;
      prefetch(&phrases.words.rows[phrases.heads[candidate]]);
      prefetch(&phrases.words.slots[phrases.heads[candidate]]);
    });
  }

  Index size() const { return starts.back(); }
  Index count(Index position) const { return starts[position + 1] - starts[position]; }

  PPARC_PREFETCHER void prefetch_ahead(const PPBatch& phrases, Index row) const {
    const Index coming = std::min(row + WordInputs::kPrefetchDistance, size() - 1);
    phrases.words.prefetch(phrases.heads[candidates[coming]]);
  }

  // Returns the examples' loss, and replaces each row's score with its gradient.
  double differentiate(const PPBatch& phrases, Examples examples, Loss loss, float* scores) const {
    std::vector<float> own;
    const int32_t* row = rows.data();
    double sum = 0;
    for (const int32_t example : examples) {
      const int32_t first = phrases.offsets[example], count = phrases.offsets[example + 1] - first;
      own.resize(count);
      for (int32_t i = 0; i < count; ++i) own[i] = scores[row[i]];
      sum += pparc::differentiate(loss, own.data(), phrases.targets.data() + first, count);
      for (int32_t i = 0; i < count; ++i) scores[*row++] = own[i];
    }
    return sum;
  }

  Indices starts;      // per position: its first row
  Indices candidates;  // per row
  Indices owners;      // per row: its phrase's place among the examples
  Indices rows;        // per candidate, in the examples' order
};

}  // namespace pparc
