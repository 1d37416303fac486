// The labels that a network predicts.
#pragma once

#include <array>
#include <bitset>

#include "runtime/decoder/tree.hpp"

namespace pparc::runtime {

// Stands for a sentence's language if none was given, or if the network did not learn from it.
inline constexpr int kNoLanguage = -1;

// Which of a multilingual network's labels the treebanks of one language use.
struct LanguageUsage {
  using Tags = std::bitset<kUposCount>;

  std::vector<bool> relations;
  std::array<Tags, kUposCount> external_tags;  // for each tag, the values that ExtPos may have
  Tags typos;                                  // the tags that may have Typo=Yes
};

// A list is empty if the training data had no such labels.
struct LabelSet {
  // The number of a language, or `kNoLanguage`.
  int language_number(std::string_view code) const {
    for (size_t number = 0; number < languages.size(); ++number) {
      if (languages[number] == code) return static_cast<int>(number);
    }
    return kNoLanguage;
  }

  std::vector<std::string> tags, fine_tags, relations, supersenses;
  std::vector<std::string> features;  // such as "Case=Nom", in the order in which UD writes them
  std::vector<std::string> languages;
  std::vector<LanguageUsage> usages;  // one for each language, if there are several
  std::vector<WordClass> tag_classes;
  Convention convention;
};

}  // namespace pparc::runtime
