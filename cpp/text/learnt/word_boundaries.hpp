// Word boundaries that spaces do not show: between letters, or between Vietnamese syllables.
//
// A run of such units is read from left to right by beam search, as in Zhang and Clark (2011).
// A perceptron scores each unit that joins the word so far, and each word that ends.
#pragma once

#include <string>

#include "text/learnt/perceptron.hpp"

namespace pparc::text {

enum class Unit { kLetter, kSyllable };

// The letters of a stretch, each with its marks. A run of Latin letters counts as one.
std::vector<Span> letters_of(Text text, Span stretch);

struct WordBoundaries {
  Unit unit;
  HashedTable weights;
  HashedTable vocabulary;  // the treebank's words
  HashedTable lexicon;     // other strings, each with traits of four bits: see bench/word_traits.py
  int beam;

  // The indices of the units that begin a word, but for the first.
  std::vector<int> cuts(Text text, std::span<const Span> units) const;
};

// A text, and the words of each of its runs.
struct SegmentedText {
  std::u32string text;
  std::vector<std::vector<Span>> runs;
};

WordBoundaries learn_word_boundaries(std::span<const SegmentedText> texts, Unit unit,
                                     HashedTable lexicon, int beam,
                                     const TrainingSettings& settings);

}  // namespace pparc::text
