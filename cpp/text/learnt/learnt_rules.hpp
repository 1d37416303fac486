// Cutting text into sentences and words as some treebank does.
#pragma once

#include <optional>

#include "text/learnt/sentence_ends.hpp"
#include "text/learnt/token_splitter.hpp"

namespace pparc::text {

// The fields are those of `LearntRules` in learnt_rules.py.
struct LearntRules {
  TokenCutter cutter;
  TokenSplitter splitter;
  std::optional<WordBoundaries> letters, syllables;
  bool letters_share_token, moves_stops;

  // The tokens of a paragraph that has spaces in place of its markup.
  std::vector<Token> segment(Text prose, const SentenceLexicon& lexicon, bool is_one) const;
};

}  // namespace pparc::text
