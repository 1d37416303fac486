// The whole of the context ranker's inference in one call, for one sentence or many: from the
// words' ids to PPs, their candidate heads and the candidates' logits.
#pragma once

#include "models/context/context_architecture.hpp"

namespace pparc {

// Which words are offered as a PP's head. The twin of `with_candidates` in Python.
struct CandidateRule {
  std::span<const bool> may_be_head, may_be_object;  // per word
  int32_t before, after;                             // how far from the PP they may lie
  // Unless it is 0, the sign of object − preposition. An object on the other side has been moved
  // away, and the candidates are the words around the preposition alone.
  int32_t stranded_unless;
};

struct PredictionConfig {
  Indices prepositions;  // the words that may be one, ascending
  CandidateRule rule;
  float least_probability;  // of a PP that is reported
  bool knows_heads;         // then the log-probability of the arc is a second logit
  bool attaches_objects;    // as in UD, where a preposition's head is its object
};

struct PredictedPP {
  int32_t preposition, object;
  float probability;
  Indices candidates;
  std::vector<float> logits;  // a row for each candidate
};

// Each sentence's PPs that have a candidate, by the mean of the `members`' answers. `heads`, unless
// it is null, gets an n × n block of head probabilities for each sentence.
std::vector<std::vector<PredictedPP>> predict_pps(std::span<const TrainedNetwork> members,
                                                  const EncodedSentences& text,
                                                  const PredictionConfig& config, float* heads,
                                                  int threads, const Poll& poll);

}  // namespace pparc
