// Turns a network's scores for one sentence into tags, PPs and a tree that agree with each other.
// Every network that predicts heads uses this decoder.
#pragma once

#include "runtime/decoder/arborescence.hpp"
#include "runtime/decoder/labelling.hpp"
#include "runtime/decoder/scores.hpp"
#include "runtime/kernels/buffer.hpp"
#include "runtime/kernels/kernels.hpp"

namespace pparc::runtime {

// relation(i, j) = weights · relu(as_dependent(i) + as_head(j)) + bias. With a width of 0 there is
// no such layer, and `as_dependent` holds the logits themselves.
struct RelationLayer {
  std::vector<float> weights;  // a row for each relation
  std::vector<float> bias;
  int width = 0;
};

// A candidate's logits: the log-probabilities of its arc, and of that arc's relation being a PP's.
// The second is zero where relations do not mark PPs.
using CandidateLogits = std::array<float, 2>;

struct DecodingOptions {
  std::array<double, 2> calibration{1, 0};  // the weights of the two `CandidateLogits`
  float threshold = 0.5f;                   // The tree has each PP that is at least this likely.
  bool tree = false, heads = false;
  bool morphology = false;  // Features and lemmas need the tree too.
};

class Decoder {
 public:
  // One thread's memory.
  struct Workspace {
    Buffer<float> hidden, logits, arcs;
    std::vector<ScoredArc> asked;
    std::vector<int> best_heads;
  };

  Decoder(LabelSet label_set, const RelationLayer& layer, const Kernels& kernels);

  const LabelSet& label_set() const { return label_set_; }
  const Labeller& labeller() const { return labeller_; }
  int relation_width() const { return width_; }
  bool relations_mark_pps() const { return relations_mark_pps_; }

  // Each of the three steps needs those before it. A network that ranks PPs by itself puts them in
  // the analysis in place of the second.
  void tag(const InputSentence& sentence, const Scores& scores, Analysis& analysis) const;
  void find_pps(const Scores& scores, const DecodingOptions& options, Workspace& workspace,
                Analysis& analysis) const;
  void parse(const Scores& scores, const DecodingOptions& options, Workspace& workspace,
             Analysis& analysis) const;

  // The logits of each of `heads` as the head of a PP. `word` is the dependent of that arc.
  std::vector<CandidateLogits> logits(const Scores& scores, int word, std::span<const int> heads,
                                      Workspace& workspace) const;

 private:
  struct RelationRows {
    std::span<float> operator[](int row) const { return {values + row * stride, count}; }

    float* values;
    ptrdiff_t stride;
    size_t count;
  };

  // The logits of the relations, with a row for each arc in `workspace.asked`.
  RelationRows relation_logits(const Scores& scores, Workspace& workspace) const;

  void pair_with_heads(const Scores& scores, Workspace& workspace, std::vector<PP>& pps) const;
  void pair_with_complements(const Scores& scores, Workspace& workspace, Analysis& analysis) const;
  float probability_by_relations(const Scores& scores, const PP& pp, Workspace& workspace) const;
  void rank(const Scores& scores, const DecodingOptions& options, Workspace& workspace,
            PP& pp) const;
  void propose_arcs(const Scores& scores, Workspace& workspace, Analysis& analysis) const;
  void choose_heads(const Scores& scores, std::span<const PP* const> pps, Workspace& workspace,
                    Tree& tree) const;

  LabelSet label_set_;
  std::vector<Upos> universal_tags_;
  Labeller labeller_;
  bool relations_mark_pps_;
  int width_, stride_;
  Buffer<float> weights_;  // a column for each relation
  std::vector<float> bias_;
  const Kernels& kernels_;
};

// Drops the PPs that are too unlikely to report. Where several share an object, as the words of
// "out of" do, only the likeliest is kept. `words` is the highest position that an object may have.
void keep_surest(std::vector<PP>& pps, int words);

// The likeliest heads of a word, best first. If there are too few, the rest have no probability.
std::array<Candidate, kLikeliestHeads> likeliest_heads(const Scores& scores, int word);

}  // namespace pparc::runtime
