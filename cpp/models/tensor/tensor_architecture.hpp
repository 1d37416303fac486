// The tensor products of Madhyastha et al. (2017):
//
//   score = (p ⊗ m) · W[position] · h,   h = [head; bits; 1],   m = [object; 0; bits; 1] + offset
//
// p and the offset depend on the preposition's type alone, and between them express every β of the
// slides. p ⊗ m is never built: M = Σ_j p_j W[j] is found once for each type, after which a
// candidate costs n², not n³.
#pragma once

#include "models/pp_batch.hpp"
#include "simd/contraction.hpp"
#include "simd/dropout.hpp"
#include "simd/product.hpp"

namespace pparc {

struct PrepositionTypes {
  PrepositionTypes(Indices of_phrase, Matrix vectors, Matrix offsets);

  // The examples of each type that occurs among them, in the order that suits `Contraction`.
  std::vector<Indices> group(Examples examples) const;

  Indices of_phrase;
  Matrix vectors;  // p
  Matrix offsets;  // added to m

 private:
  Indices places_;  // per type: its place, when those with the most trailing zeros in p come first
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

  // Each W[j] of the weights or of their gradient, from a row and a column on.
  template <class Value>
  MatrixStack<Value> slices(Value* weights, Index row, Index col) const {
    return {weights + row * weights_.cols + col, shape_.object_width * weights_.cols,
            weights_.cols};
  }

  // m for each example, and h for one candidate.
  void write_objects(const PPBatch& phrases, const PrepositionTypes& types, Examples examples,
                     Parameters parameters, DropoutMask dropout, Dense objects) const;
  void write_head(const PPBatch& phrases, Index candidate, Parameters parameters,
                  float* head) const;

  // Scores examples that share a type, and so `matrix`: each position's M, one below the other.
  void score_type(const PPBatch& phrases, const PrepositionTypes& types, Examples examples,
                  ConstDense matrix, Parameters parameters, Scratch& scratch, float* scores) const;

  Shape shape_;
  Layout layout_;
  // The transpose of the slides' matrix: a row for each (j, m), a column for each (position, h).
  ParameterBlock weights_;
  ParameterBlock right_, shifts_;
};

}  // namespace pparc
