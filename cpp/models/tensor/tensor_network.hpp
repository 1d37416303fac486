// The tensor products of Madhyastha et al. (2017):
//
//   score = (p ⊗ m) · W[position] · h,   h = [head; bits; 1],   m = [object; 0; bits; 1] + offset
//
// p and the offset depend on the preposition's type alone, and between them express every β of the
// slides. p ⊗ m is never built: M = Σ_j p_j W[j] is found once for each type, after which a
// candidate costs n², not n³.
#pragma once

#include "math/product.hpp"
#include "models/pp_batch.hpp"

namespace pparc {

struct PrepositionTypes {
  Indices of_phrase;
  Matrix vectors;  // p
  Matrix offsets;  // added to m
};

class TensorNetwork {
 public:
  struct Shape {
    Index dim, head_width, preposition_width, object_width, n_positions, n_relearned;
    Index rank;  // 0 for the whole matrix; else W = weights · right, which can score but not train
  };

  explicit TensorNetwork(Shape shape);

  const Shape& shape() const { return shape_; }
  const Layout& layout() const { return layout_; }

  void score(const PPBatch& phrases, const PrepositionTypes& types, Parameters parameters,
             float* scores, int threads, const Poll& poll) const;
  std::unique_ptr<Objective> objective(const PPBatch& phrases, const PrepositionTypes& types,
                                       Loss loss, float dropout) const;

 private:
  class Pass;
  class Training;

  // M for each of these types, one a row.
  Dense contract(Factor vectors, Parameters parameters, Scratch& scratch) const;

  Shape shape_;
  Layout layout_;
  // The transpose of the slides' matrix: a row for each (j, m), a column for each (position, h).
  Block weights_;
  Block right_, shifts_;
};

}  // namespace pparc
