// Lemmas, as rewrites of a word's two ends. A table holds the rewrite for each kind of word.
//
// A word has a list of keys, from its whole spelling with its tag and features down to its tag
// alone. The first key whose rewrite fits the word gives the lemma. models/lemma_table.hpp learns
// the table, and keeps only the keys that change an answer.
#pragma once

#include <array>
#include <optional>

#include "runtime/arrays.hpp"
#include "runtime/characters.hpp"
#include "runtime/folding.hpp"

namespace pparc::runtime {

struct TaggedWord {
  std::string_view form, tag, features;
  std::string_view language;  // Empty if it is not known, or if the table has only one.
};

struct Rewrite {
  // Empty if the word does not have the ends that are to be replaced.
  std::optional<std::string> apply(std::string_view word) const;

  std::string_view old_prefix, new_prefix, old_suffix, new_suffix;
};

// The whole word comes first, and then its endings from the longest to the empty one. Each of these
// has four keys: with the features and the language, with either alone, and with neither.
inline constexpr int kLongestEnding = 6, kKeysPerEnding = 4;
inline constexpr int kLemmaKeys = (kLongestEnding + 2) * kKeysPerEnding;

// Zero stands for a key that the word lacks, such as that of an ending longer than the word.
std::array<uint32_t, kLemmaKeys> lemma_keys(const TaggedWord& word, std::string_view lowered);

class Lemmatiser {
 public:
  // The arrays must outlive it.
  explicit Lemmatiser(const NamedArrays& arrays);

  // The word is folded first. If no rewrite fits it, it is its own lemma.
  std::string lemma(const TaggedWord& word) const;

 private:
  Folding folding_;
  LowerCase lower_case_;
  std::vector<int32_t> keys_;  // in rising order

  // For each key, twice the number of its rewrite, plus 1 if the word keeps its capitals.
  std::vector<int32_t> values_;
  std::vector<std::string_view> rewrites_;  // four strings for each
};

}  // namespace pparc::runtime
