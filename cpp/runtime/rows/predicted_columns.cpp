#include "runtime/rows/predicted_columns.hpp"

namespace pparc::runtime {

PredictedColumns::PredictedColumns(const Network& network, Analyser& analyser,
                                   const InputSentence& sentence, const Analysis& analysis,
                                   std::string_view language_code)
    : network_(network),
      analyser_(analyser),
      sentence_(sentence),
      analysis_(analysis),
      features_(sentence.words.size()) {
  language = language_code;
  // Nothing says what is marked in a language that a multilingual network did not learn from.
  const LabelSet& labels = network.label_set();
  const int number = labels.languages.size() > 1 ? sentence.language : 0;
  if (language == "en" || number == kNoLanguage) return;

  const auto has_subtype = [&](std::string_view subtype) {
    for (size_t r = 0; r < labels.relations.size(); ++r) {
      const bool is_used = labels.usages.empty() || labels.usages[number].relations[r];
      if (is_used && labels.relations[r].ends_with(subtype)) return true;
    }
    return false;
  };
  marks_negation = network.feature_decoder.can_give("Polarity=Neg", number) || has_subtype(":neg");
  marks_passive = network.feature_decoder.can_give("Voice=Pass", number) || has_subtype(":pass");
}

std::string_view PredictedColumns::fine_tag(int word) const {
  const auto& names = network_.label_set().fine_tags;
  if (names.empty()) return "_";
  const int given = sentence_.words[word - 1].fine_tag_number;
  return names[given >= 0 ? given : analysis_.fine_tags[word - 1]];
}

std::string PredictedColumns::features(int word) const {
  std::string& known = features_[word - 1];
  if (known.empty()) known = analyser_.features_of(word, analysis_);
  return known;
}

std::string PredictedColumns::lemma(int word) const {
  return analyser_.lemma_of(word, features(word), analysis_);
}

}  // namespace pparc::runtime
