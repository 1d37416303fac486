#pragma once

#include "runtime/analyser.hpp"
#include "runtime/rows/word_columns.hpp"

namespace pparc::runtime {

// The columns of the sentence that an analyser is visiting: as they were given, or else predicted.
class PredictedColumns : public WordColumns {
 public:
  PredictedColumns(const Network& network, Analyser& analyser, const InputSentence& sentence,
                   const Analysis& analysis, std::string_view language_code);

  std::string_view form(int word) const override { return sentence_.words[word - 1].form; }
  std::string_view fine_tag(int word) const override;
  std::string features(int word) const override;
  std::string lemma(int word) const override;

 private:
  const Network& network_;
  Analyser& analyser_;
  const InputSentence& sentence_;
  const Analysis& analysis_;
  mutable std::vector<std::string> features_;  // Each is empty until it is first asked for.
};

}  // namespace pparc::runtime
