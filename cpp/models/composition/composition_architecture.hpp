// The composition networks of Belinkov et al. (2014). All seven compute
//
//   score = w · tanh([head; next?; phrase] · Top[position] + bias[position])
//
// and differ in what stands for the phrase, and in which matrices they share.
#pragma once

#include "models/pp_batch.hpp"

namespace pparc {

enum class PhraseForm {
  object,    // The object alone, as in the paper's Head-Child model (HC).
  pair,      // [preposition; object], as in Head-Prep-Child-Ternary (HPCT).
  composed,  // tanh([preposition; object] · Bottom + bias).
  tied,      // The same, with Bottom and Top one matrix, as in Head-Prep-Child (HPC).
};

class CompositionArchitecture {
 public:
  struct Shape {
    Index dim;
    Index n_bits;       // The binary features that extend a word's vector.
    Index n_positions;  // There is a Top matrix for each.
    Index n_relearned;  // The words whose vectors training may shift.
    PhraseForm form;
    bool next_word;
  };

  explicit CompositionArchitecture(Shape shape);

  const Shape& shape() const { return shape_; }
  const Layout& layout() const { return layout_; }

  void score(const PPBatch& phrases, Parameters parameters, float* scores, int threads,
             const Poll& poll) const;
  std::unique_ptr<Objective> objective(const PPBatch& phrases, Loss loss, float dropout) const;

 private:
  struct Layers;
  class Pass;
  class Training;

  Shape shape_;
  Index width_;       // of a word with its bits, and of each layer's output
  Index head_width_;  // of [head; next?]
  Index top_inputs_;
  Layout layout_;
  ParameterBlock bottom_, bottom_bias_, top_, top_bias_, output_, shifts_;
};

}  // namespace pparc
