// The context ranker's joint network in 8 bits, one sentence at a time. With s the state of a word
// after the bidirectional LSTM, and each W an affine map:
//
//   tags(i)        = W s_i, and likewise fine tags and being a PP's preposition
//   arc(i → j)     = q_i · relu(W s_j) + d_i[distance], where [q_i; d_i] = W relu(W s_i)
//   relation(i, j) = W relu(W s_i + W s_j)
//   supersense(PP) = W relu(W [s_preposition; s_object; s_head])
//
// models/context/joint_architecture.hpp trains it.
#pragma once

#include "runtime/decoder/decoder.hpp"
#include "runtime/network/embedding.hpp"
#include "runtime/network/layer.hpp"

namespace pparc::runtime {

class Network {
 public:
  // One thread's memory.
  struct Workspace {
    Spelling spelling;
    Layer::Scratch scratch;
    Buffer<float> states, gates, step_gates, cells, outputs, hidden, queries, keys, products, arcs;
  };

  // The arrays must outlive it.
  Network(const NamedArrays& arrays, const Kernels& kernels);

  const Decoder& decoder() const { return decoder_; }
  const std::vector<std::string>& supersenses() const { return supersenses_; }

  // Of at least one word. The result points into the workspace.
  Scores scores(std::span<const InputWord> words, Workspace& workspace) const;

  // For each PP of the sentence that was scored last, a probability for each supersense.
  void find_supersenses(Workspace& workspace, Analysis& analysis) const;

 private:
  struct Lstm {
    Layer inputs, recurrent[2];
  };

  void run(const Lstm& lstm, int n, Workspace& workspace) const;
  const float* score_arcs(int n, Workspace& workspace) const;

  const Kernels& kernels_;
  Decoder decoder_;
  Embedding embedding_;
  int units_;
  std::vector<Lstm> layers_;
  Layer outputs_, queries_;
  std::vector<std::string> supersenses_;
  Layer role_hidden_, role_outputs_;
};

}  // namespace pparc::runtime
