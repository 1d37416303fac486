// What the recurrent encoder sees of a word: its key in the lexicon, and hashes of its shape and
// its ends. Training uses this too, so the two cannot disagree.
#pragma once

#include <array>

#include "runtime/characters.hpp"
#include "runtime/folding.hpp"

namespace pparc::runtime {

inline constexpr int kSpellingFeatures = 6;

struct Spelling {
  std::string key;  // folded, in lower case, with straight quotes, and 0 for each digit
  std::array<uint32_t, kSpellingFeatures> hashes;
};

class Speller {
 public:
  explicit Speller(const NamedArrays& arrays)
      : folding_(arrays, "key_folding"), lower_case_(arrays.integers("lower_case")) {}

  // Any bytes will do. Of a very long word, only the start is read.
  void spell(std::string_view word, Spelling& to) const;

 private:
  Folding folding_;
  LowerCase lower_case_;
};

}  // namespace pparc::runtime
