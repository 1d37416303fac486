#include "runtime/analyser.hpp"

namespace pparc::runtime {

std::vector<size_t> group_starts(const Network& network, std::span<const InputSentence> sentences) {
  const auto enough = static_cast<size_t>(network.encoder->words_at_once());
  std::vector<size_t> starts{0};
  for (size_t index = 0, words = 0; index < sentences.size(); ++index) {
    words += sentences[index].words.size();
    if (words < enough && index + 1 < sentences.size()) continue;
    starts.push_back(index + 1);
    words = 0;
  }
  return starts;
}

void Analyser::analyse(const DecodingOptions& options, Analysis& analysis) {
  const Scores all = scores();
  network_.decoder.tag(sentence_, all, analysis);
  find_pps(all, options, analysis);
  network_.decoder.parse(all, options, decoder_workspace_, analysis);
  analysis.features.clear(), analysis.lemmas.clear();
  if (options.morphology) add_morphology(analysis);
}

void Analyser::find_pps(const Scores& scores, const DecodingOptions& options, Analysis& analysis) {
  network_.decoder.find_pps(scores, options, decoder_workspace_, analysis);
  favour_corrected_heads(options.threshold, analysis);
  network_.output_layers.find_supersenses(states_, output_workspace_, analysis.pps);
  Corrections::favour_supersenses(analysis.pps);
}

void Analyser::favour_corrected_heads(float threshold, Analysis& analysis) {
  if (network_.corrections.empty()) return;
  const auto lemma_at = [&](int position) {
    return lemma_of(position, features_of(position, analysis), analysis);
  };
  network_.corrections.favour_heads(sentence_.words, lemma_at, threshold, analysis.pps);
}

std::vector<CandidateLogits> Analyser::logits(const Scores& scores, const PP& given) {
  const int word = given.upper(network_.label_set().convention);
  std::vector<int> heads;
  for (const Candidate& candidate : given.candidates) heads.push_back(candidate.head);
  auto rows = network_.decoder.logits(scores, word, heads, decoder_workspace_);
  if (network_.corrections.empty()) return rows;

  Analysis analysis;
  network_.decoder.tag(sentence_, scores, analysis);
  for (Candidate& candidate : analysis.pps.emplace_back(given).candidates) {
    candidate.probability = std::exp(scores.arc(word, candidate.head));
  }
  std::ranges::sort(analysis.pps.front().candidates, {}, &Candidate::head);
  favour_corrected_heads(0, analysis);
  const auto pp = std::ranges::find(analysis.pps, given.object, &PP::object);
  for (size_t i = 0; pp != analysis.pps.end() && i < heads.size(); ++i) {
    // The logits are log-probabilities, so these are higher than any other candidate's.
    if (heads[i] == pp->corrected_head) rows[i] = {2, 0};
  }
  return rows;
}

// UD gives no features and no lemma to the later parts of a word that a space has split.
void Analyser::add_morphology(Analysis& analysis) {
  const bool knows_features = !network_.label_set().features.empty();
  for (int position = 1; position <= size(); ++position) {
    const bool is_later_part = analysis.tree[position].base() == Deprel::goeswith;
    std::string features = is_later_part ? "_" : features_of(position, analysis);
    if (network_.lemmatiser) {
      analysis.lemmas.push_back(is_later_part ? "_" : lemma_of(position, features, analysis));
    }
    if (knows_features) analysis.features.push_back(std::move(features));
  }
}

// A tag that the word came with counts, if the network knows it.
int Analyser::tag_of(int position, const Analysis& analysis) const {
  const int given = sentence_.words[position - 1].tag_number;
  return given >= 0 ? given : analysis.tags[position - 1];
}

std::string Analyser::features_of(int position, const Analysis& analysis) {
  const InputWord& word = sentence_.words[position - 1];
  if (sentence_.has_features) return std::string(word.morphology);
  if (network_.label_set().features.empty()) return "_";
  const float* const logits =
      network_.output_layers.feature_logits(states_[position - 1], output_workspace_);
  return network_.feature_decoder.decode(logits, tag_of(position, analysis), sentence_.language);
}

std::string Analyser::lemma_of(int position, std::string_view features,
                               const Analysis& analysis) const {
  const InputWord& word = sentence_.words[position - 1];
  if (!word.lemma.empty()) return std::string(word.lemma);
  if (!network_.lemmatiser) return "_";
  const LabelSet& label_set = network_.label_set();
  const std::string own_features = without_demanded_features(features);
  TaggedWord tagged{word.form, "", own_features, ""};
  if (!label_set.tags.empty()) tagged.tag = label_set.tags[tag_of(position, analysis)];
  if (label_set.languages.size() > 1 && sentence_.language != kNoLanguage) {
    tagged.language = label_set.languages[sentence_.language];
  }
  return network_.lemmatiser->lemma(tagged);
}

}  // namespace pparc::runtime
