// The tensor products of Madhyastha et al. (2017):
//
//   score = (p ⊗ m) · W[position] · h,   h = [head; bits; 1],   m = [object; 0; bits; 1] + offset
//
// p and the offset depend on the preposition's type alone, and between them express every β of the
// slides. p ⊗ m is never built: M = Σ_j p_j W[j] is found once for each type, after which a
// candidate costs n², not n³.
#pragma once

#include "models/pp_batch.hpp"
#include "simd/dropout.hpp"
#include "simd/product.hpp"

namespace pparc {

struct PrepositionTypes {
  // The examples of each type that occurs among them.
  std::vector<Indices> group(Examples examples) const;

  Indices of_phrase;
  Matrix vectors;  // p
  Matrix offsets;  // added to m
};

class TensorArchitecture {
 public:
  struct Shape {
    Index dim, head_width, preposition_width, object_width, n_positions, n_relearned;
    Index rank;  // 0 for the whole matrix; else W = weights · right, which can score but not train
  };

  explicit TensorArchitecture(Shape shape);

  const Shape& shape() const { return shape_; }
  const Layout& layout() const { return layout_; }

  void score(const PPBatch& phrases, const PrepositionTypes& types, Parameters parameters,
             float* scores, int threads, const Poll& poll) const;
  std::unique_ptr<Objective> objective(const PPBatch& phrases, const PrepositionTypes& types,
                                       Loss loss, float dropout) const;

 private:
  class Step;
  class Training;

  // m for each example, and h for one candidate.
  void write_objects(const PPBatch& phrases, const PrepositionTypes& types, Examples examples,
                     Parameters parameters, DropoutMask dropout, Dense objects) const;
  void write_head(const PPBatch& phrases, Index candidate, Parameters parameters,
                  float* head) const;

  // Scores examples that share a type, and so the `matrix` M.
  void score_type(const PPBatch& phrases, const PrepositionTypes& types, Examples examples,
                  ConstDense matrix, Parameters parameters, Scratch& scratch, float* scores) const;

  Shape shape_;
  Layout layout_;
  // The transpose of the slides' matrix: a row for each (j, m), a column for each (position, h).
  ParameterBlock weights_;
  ParameterBlock right_, shifts_;
};

}  // namespace pparc
