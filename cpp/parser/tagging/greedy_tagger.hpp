// A greedy left-to-right tagger. Each word comes with a group, and gets one of that group's
// classes: a first pass with one group chooses tags, and a second, grouped by tag, refines them.
#pragma once

#include "parser/learning/averaged_adagrad.hpp"

namespace pparc::parser {

// What a stacked model says of a word, in its own scheme.
struct Hint {
  Hash label, context;
};

struct TaggerInput {
  SentenceOffsets sentences;
  std::span<const Form> forms;
  std::span<const int32_t> groups;
  std::span<const int32_t> group_sizes;
  std::span<const Hint> hints;  // one for each word, or none
};

void tag(const TaggerInput& input, WeightTable<Quantised> weights, int threads, const Poll& poll,
         std::span<int32_t> classes);

// A gold class of -1 is ignored.
void train_tagger(const TaggerInput& input, std::span<const int32_t> gold, AveragedAdaGrad& trainer,
                  const Poll& poll);

}  // namespace pparc::parser
