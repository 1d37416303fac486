// Where tokens end within a run of visible characters: "l'" and "homme", but "aujourd'hui".
//
// The run is first cut into atoms: addresses, runs of letters, runs of digits and single signs.
// A perceptron then decides whether each two neighbours join.
#pragma once

#include "text/folding.hpp"
#include "text/learnt/word_boundaries.hpp"
#include "text/paragraph.hpp"

namespace pparc::text {

// A word's capitals ("a", "A" or "Aa"), "0" for a number, and otherwise the first sign itself.
Key shape_of(Text atom, Folding folding);

// Whether it is letters and their marks, and nothing else.
bool is_all_letters(Text text);

struct TokenCutter {
  HashedTable weights;
  Folding folding;

  // `letters` is null unless a token may end amid letters.
  std::vector<Token> tokens(Text prose, const WordBoundaries* letters) const;
};

// Each example is the tokens of one run of visible characters.
HashedTable learn_token_ends(std::span<const std::vector<std::u32string>> examples,
                             bool cuts_letters, Folding folding, const TrainingSettings& settings);

}  // namespace pparc::text
