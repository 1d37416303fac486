// Morphological features, which CoNLL-U writes as in "Case=Nom|Number=Sing".
#pragma once

#include "runtime/arrays.hpp"
#include "runtime/decoder/label_set.hpp"

namespace pparc::runtime {

// The value of a feature, such as "Nom" for the prefix "Case=". Empty if the word lacks it.
std::string_view feature_value(std::string_view features, std::string_view prefix);

// The features, with ExtPos and Typo added in their places if the word's tree demands them. Gives
// "_" if there are none at all.
std::string with_demanded_features(std::string_view features, const ValidatedFeatures& demanded);

// The opposite. Lemmas are learnt and looked up without those two.
std::string without_demanded_features(std::string_view features);

// Chooses a word's features from its logits. Each feature has a softmax of its own, over its values
// and one more choice, whose logit is zero: that the word lacks the feature.
class FeatureDecoder {
 public:
  // The label set must outlive it.
  FeatureDecoder(const NamedArrays& arrays, const LabelSet& label_set);

  // Gives only what the language's treebanks use with this tag. ExtPos and Typo are left out, since
  // they must agree with the tree.
  std::string decode(const float* logits, int tag, int language) const;

  // Whether any word of the language can get a value such as "Polarity=Neg".
  bool can_give(std::string_view value, int language) const;

 private:
  const std::vector<std::string>& values_;
  size_t n_tags_;

  // The allowed values, in a row for each language and tag. An unknown language has the last rows.
  std::vector<std::vector<int>> allowed_;
};

// For each language of a network that has several, what its treebanks use.
std::vector<LanguageUsage> read_usages(const NamedArrays& arrays, const LabelSet& label_set);

}  // namespace pparc::runtime
