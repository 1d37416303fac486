// The recurrent analyser's network in floats, for training. runtime/output_layers.hpp has the
// equations of the layers over its states.
#pragma once

#include "models/context/lstm.hpp"
#include "models/context/pointer.hpp"
#include "models/context/sentence_batch.hpp"
#include "runtime/encoders/spelling.hpp"

namespace pparc {

// Sentences laid end to end, with an entry for each word. -1 stands for none, or for not known.
struct RecurrentExamples {
  Indices starts;
  ConstDense vectors;
  Indices vector_rows, forms, spellings;  // the last has `kSpellingFeatures` for each word

  Indices tags, fine_tags, relations;  // Tags are targets, and in some sentences inputs too.
  std::vector<float> prepositions;     // the probability that the word is a PP's preposition
  PointerTargets heads, supersenses;
  Indices objects, pp_heads;  // places in the sentence, for a preposition with a supersense

  // Each word's row of `feature_sets`, which has a byte for each value of each feature. The values
  // of one feature are next to each other, and `feature_starts` says where each feature begins.
  Indices features;
  std::vector<uint8_t> feature_sets;
  Indices feature_starts;
};

class RecurrentArchitecture {
 public:
  struct Shape {
    Index dim, n_forms, n_spellings, n_tags, n_fine_tags, n_relations, n_features, n_supersenses;
    Index hidden, units, layers;
  };
  // Each is a probability.
  struct DropoutRates {
    float states;
    float words;               // that a word is taken for an unknown one
    float tags;                // that a sentence is read without its tags
    std::vector<float> forms;  // that each form's own embedding is hidden
  };

  explicit RecurrentArchitecture(const Shape& shape);

  const Shape& shape() const { return shape_; }
  const Layout& layout() const { return layout_; }

  // The training objective. Each of its examples is a sentence.
  std::unique_ptr<Objective> objective(RecurrentExamples examples, DropoutRates dropout) const;

 private:
  class Training;

  Shape shape_;
  Layout layout_;
  Linear projection_;
  ParameterBlock forms_, spellings_, given_tags_, given_fine_tags_;
  std::vector<BiLstm> layers_;
  Pointer heads_;
  Linear tags_, fine_tags_, prepositions_, relation_dependent_, relation_head_, relations_;
  Linear role_hidden_, supersenses_, features_;
};

}  // namespace pparc
