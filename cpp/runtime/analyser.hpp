// The whole pass: words in; tags, PPs with their roles, a tree, features and lemmas out.
#pragma once

#include "runtime/network.hpp"

namespace pparc::runtime {

// Cuts sentences into the groups that an `Analyser` best takes at once. Gives the index at which
// each group starts, and then the number of sentences.
std::vector<size_t> group_starts(const Network& network, std::span<const InputSentence> sentences);

// One thread's use of a network. A sentence's analysis depends on nothing but that sentence.
class Analyser {
 public:
  explicit Analyser(const Network& network)
      : network_(network), encoder_(network.encoder->new_worker()) {}

  // Encodes the sentences together, and calls visit(index) for each that has words. During that
  // call, the methods below are about that sentence.
  void for_each(std::span<const InputSentence> sentences, auto visit) {
    if (count_words(sentences) == 0) return;
    states_ = {encoder_->encode(sentences), row_length(network_.encoder->width())};
    for (size_t index = 0; index < sentences.size(); ++index) {
      sentence_ = sentences[index];
      if (size() > 0) visit(index);
      states_.values = states_[size()];
    }
  }

  Rows states() const { return states_; }
  Scores scores() { return network_.output_layers.scores(states_, size(), output_workspace_); }

  void analyse(const DecodingOptions& options, Analysis& analysis);

  // The logits of each candidate of a PP that is given, as the papers' measures need them.
  std::vector<CandidateLogits> logits(const Scores& scores, const PP& given);

  // These compute one word's column, for a caller that needs only a few. What the word was given is
  // kept, and "_" stands for none. The analysis needs its tags, and no tree.
  int tag_of(int position, const Analysis& analysis) const;
  std::string features_of(int position, const Analysis& analysis);
  std::string lemma_of(int position, std::string_view features, const Analysis& analysis) const;

 private:
  int size() const { return static_cast<int>(sentence_.words.size()); }
  void find_pps(const Scores& scores, const DecodingOptions& options, Analysis& analysis);
  void favour_corrected_heads(float threshold, Analysis& analysis);
  void add_morphology(Analysis& analysis);

  const Network& network_;
  std::unique_ptr<Encoder::Worker> encoder_;
  OutputLayers::Workspace output_workspace_;
  Decoder::Workspace decoder_workspace_;
  InputSentence sentence_;
  Rows states_;
};

}  // namespace pparc::runtime
