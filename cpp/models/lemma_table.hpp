// Learns the table that runtime/morphology/lemmas.hpp reads.
#pragma once

#include <span>

#include "runtime/morphology/lemmas.hpp"

namespace pparc {

// A word of a treebank with its lemma, and how often the two occur together.
struct LemmaExample {
  runtime::TaggedWord word;
  std::string_view lemma;
  int count;
};

// The arrays of a `runtime::Lemmatiser`.
struct LemmaTable {
  std::vector<int32_t> keys, values;
  std::vector<std::string> rewrites;
};

// Goes from the most general keys to the most specific. A key gets the rewrite that most of its
// words need, if that makes more lemmas right than the keys so far do.
LemmaTable learn_lemma_table(std::span<const LemmaExample> examples,
                             const runtime::LowerCase& lower_case);

// The entries that mend an earlier table: one for each of these words that it gets wrong.
LemmaTable learn_lemma_exceptions(std::span<const LemmaExample> examples,
                                  const runtime::LowerCase& lower_case,
                                  const runtime::Lemmatiser& earlier);

}  // namespace pparc
