// The recurrent encoder's input for one word: the sum of its row in the lexicon, a row for each
// hash of its spelling, and one for each tag that it was given.
#pragma once

#include "runtime/arrays.hpp"
#include "runtime/decoder/scores.hpp"
#include "runtime/encoders/spelling.hpp"

namespace pparc::runtime {

class Embedding {
 public:
  Embedding(const NamedArrays& arrays, int n_tags, int n_fine_tags);

  int width() const { return lexicon_.width; }
  void write(const InputWord& word, Spelling& scratch, float* to) const;

 private:
  size_t slot_of(std::string_view key) const;

  Speller speller_;
  std::vector<std::string_view> keys_;  // The first, which is empty, stands for all unknown words.
  std::vector<int32_t> slots_;          // open addressing: rows of the lexicon, or 0
  QuantisedMatrix lexicon_, spellings_, tags_, fine_tags_;
};

}  // namespace pparc::runtime
