// The whole pass: words in; tags, PPs with their roles, and a tree out. phrases.hpp and
// arc_features.hpp read the rest off its result.
#pragma once

#include "runtime/network/network.hpp"

namespace pparc::runtime {

// One thread's use of a network. A sentence's analysis depends on nothing but that sentence.
class Analyser {
 public:
  explicit Analyser(const Network& network) : network_(network) {}

  // Takes up to `kLongestSentence` words. `has_features` is as in `Tree`.
  void analyse(std::span<const InputWord> words, bool has_features, const DecodingOptions& options,
               Analysis& analysis) {
    const Decoder& decoder = network_.decoder();
    if (words.empty()) {
      analysis = Analysis();
      return;
    }
    const Scores scores = network_.scores(words, network_workspace_);
    decoder.tag(words, scores, analysis);
    analysis.tree.has_features = has_features;
    decoder.find_pps(scores, options, decoder_workspace_, analysis);
    network_.find_supersenses(network_workspace_, analysis);
    decoder.parse(scores, options, decoder_workspace_, analysis);
  }

 private:
  const Network& network_;
  Network::Workspace network_workspace_;
  Decoder::Workspace decoder_workspace_;
};

}  // namespace pparc::runtime
