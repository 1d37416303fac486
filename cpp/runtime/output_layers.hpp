// The layers over any encoder's states: the biaffine parser of Dozat and Manning (2017), and a
// classifier for each other column. With s a word's state, and each W an affine map:
//
//   tags(i)        = W s_i, and likewise fine tags, features and being a PP's preposition
//   arc(i → j)     = q_i · relu(W s_j) + d_i[distance], where [q_i; d_i] = W relu(W s_i)
//   relation(i, j) = W relu(W s_i + W s_j)
//   supersense(PP) = W relu(W [s_preposition; s_object; s_head])
//
// The decoder applies the last map of the relations, since only it knows which arcs it needs.
#pragma once

#include "runtime/decoder/decoder.hpp"
#include "runtime/layer.hpp"

namespace pparc::runtime {

class OutputLayers {
 public:
  // One thread's memory.
  struct Workspace {
    ByteBuffer bytes;
    Buffer<float> outputs, hidden, queries, keys, products, arcs, joined;
  };

  // `width` is that of the states.
  OutputLayers(const NamedArrays& arrays, int width, const Decoder& decoder,
               const Kernels& kernels);

  // Of a sentence of at least one word. The result points into the workspace.
  Scores scores(Rows states, int n_words, Workspace& workspace) const;

  // These two leave the scores as they are. The first gives each PP a probability for each
  // supersense, and the second gives a logit for each of the labelled features.
  void find_supersenses(Rows states, Workspace& workspace, std::vector<PP>& pps) const;
  const float* feature_logits(const float* state, Workspace& workspace) const;

 private:
  const float* score_arcs(int n_words, Workspace& workspace) const;

  const Kernels& kernels_;
  int width_;
  Layer per_word_, queries_;
  Layer features_, role_hidden_, supersenses_;  // A network may lack these.
  size_t n_supersenses_;
};

}  // namespace pparc::runtime
