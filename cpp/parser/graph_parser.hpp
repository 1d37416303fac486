// The graph-based parser: prune, score, decode, label.
#pragma once

#include "parser/decoding/pruner.hpp"
#include "parser/tagging/labeller.hpp"

namespace pparc::parser {

// How trees are searched for.
struct SearchConfig {
  int order;
  bool projective;
  // One for parsing. In training, one for each fold that has not seen it, or else the parser would
  // learn to trust the pruner too much.
  std::vector<WeightTable<Quantised>> pruners;
  Beam beam;
  float trust;  // what an arc scores for being in the stacked model's tree
};

struct ParserWeights {
  SearchConfig search;
  WeightTable<Quantised> tree;
  WeightTable<Quantised> labeller;
  LabelUses label_uses;
  float label_trust;  // what a label scores for being the stacked model's
};

// `pins` has a head for each word, or -1 where the parser is free. If they fit no projective tree,
// that sentence gets another; if they fit none at all, throws `std::invalid_argument`.
// `label_scores` gets a row for each word.
void parse(const HashedCorpus& corpus, std::span<const int32_t> pins, const ParserWeights& model,
           int threads, const Poll& poll, std::span<int32_t> heads, std::span<float> label_scores);

// One epoch of the structured hinge loss, with a margin of 1 for each wrong head.
// `heads` must form trees.
void train_trees(const HashedCorpus& corpus, std::span<const int32_t> heads,
                 const SearchConfig& search, AveragedAdaGrad& trainer, const Poll& poll);

// Lifts crossing arcs, shortest first, until the tree is projective (Nivre and Nilsson, 2005).
void projectivise(Heads& heads);

}  // namespace pparc::parser
