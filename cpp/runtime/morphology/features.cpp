#include "runtime/morphology/features.hpp"

#include <algorithm>

namespace pparc::runtime {
namespace {

constexpr std::string_view kExternalTag = "ExtPos=", kTypo = "Typo=Yes";

std::string_view name_in(std::string_view value) { return value.substr(0, value.find('=')); }

// UD sorts features by name, without regard to case.
bool precedes(std::string_view first, std::string_view second) {
  const auto folded = [](char c) { return 'A' <= c && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::lexicographical_compare(name_in(first), name_in(second), {}, folded, folded);
}

void insert_feature(std::string& features, const std::string& added) {
  size_t at = 0;
  while (at < features.size() && precedes(std::string_view(features).substr(at), added)) {
    at = std::min(features.find('|', at), features.size()) + 1;
  }
  if (at < features.size()) {
    features.insert(at, added + '|');
  } else {
    features += features.empty() ? added : '|' + added;
  }
}

// Calls visit(language, tag, value) for each value that a language's treebanks use with a tag.
void for_each_use(const NamedArrays& arrays, const LabelSet& label_set, auto visit) {
  if (label_set.features.empty()) return;
  const size_t n_languages = std::max<size_t>(label_set.languages.size(), 1);
  const size_t n_tags = label_set.tags.size(), n_values = label_set.features.size();
  NamedArrays::require(n_tags > 0, "tag_names", "is empty, and features need tags");
  const auto is_used = arrays.flags("used_features", {n_languages, n_tags, n_values});
  for (size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i]) visit(i / n_values / n_tags, i / n_values % n_tags, int(i % n_values));
  }
}

}  // namespace

std::string_view feature_value(std::string_view features, std::string_view prefix) {
  for (size_t at = features.find(prefix); at != features.npos; at = features.find(prefix, at + 1)) {
    if (at > 0 && features[at - 1] != '|') continue;
    features.remove_prefix(at + prefix.size());
    return features.substr(0, features.find('|'));
  }
  return {};
}

std::string with_demanded_features(std::string_view features, const ValidatedFeatures& demanded) {
  std::string all(features == "_" ? "" : features);
  if (demanded.external_tag != Upos::none) {
    insert_feature(all, std::string(kExternalTag).append(name_of(demanded.external_tag)));
  }
  if (demanded.is_typo) insert_feature(all, std::string(kTypo));
  return all.empty() ? "_" : all;
}

std::string without_demanded_features(std::string_view features) {
  std::string kept;
  for (size_t at = 0, end = 0; at < features.size(); at = end + 1) {
    end = std::min(features.find('|', at), features.size());
    const std::string_view value = features.substr(at, end - at);
    if (value.starts_with(kExternalTag) || value == kTypo) continue;
    kept.append(kept.empty() ? "" : "|").append(value);
  }
  return kept.empty() ? "_" : kept;
}

FeatureDecoder::FeatureDecoder(const NamedArrays& arrays, const LabelSet& label_set)
    : values_(label_set.features), n_tags_(label_set.tags.size()) {
  const size_t n_languages = std::max<size_t>(label_set.languages.size(), 1);
  for_each_use(arrays, label_set, [&](size_t language, size_t tag, int value) {
    if (values_[value].starts_with(kExternalTag) || values_[value] == kTypo) return;
    allowed_.resize((n_languages + 1) * n_tags_);
    for (const size_t row : {language, n_languages}) allowed_[row * n_tags_ + tag].push_back(value);
  });
  for (std::vector<int>& values : allowed_) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }
}

std::string FeatureDecoder::decode(const float* logits, int tag, int language) const {
  if (allowed_.empty()) return "_";
  const size_t first = language == kNoLanguage ? allowed_.size() - n_tags_ : language * n_tags_;
  std::string features;
  int best = -1;  // among the values of the present feature, which are next to each other
  const auto write_best = [&] {
    if (best >= 0) features.append(features.empty() ? "" : "|").append(values_[best]);
  };
  for (const int value : allowed_[first + tag]) {
    if (logits[value] <= 0) continue;
    if (best < 0 || name_in(values_[best]) != name_in(values_[value])) {
      write_best();
      best = value;
    } else if (logits[value] > logits[best]) {
      best = value;
    }
  }
  write_best();
  return features.empty() ? "_" : features;
}

bool FeatureDecoder::can_give(std::string_view value, int language) const {
  if (allowed_.empty()) return false;
  const auto number = std::ranges::find(values_, value) - values_.begin();
  return std::ranges::any_of(
      std::span(allowed_).subspan(language * n_tags_, n_tags_),
      [&](auto& values) { return std::ranges::binary_search(values, number); });
}

std::vector<LanguageUsage> read_usages(const NamedArrays& arrays, const LabelSet& label_set) {
  const size_t n_languages = label_set.languages.size(), n_relations = label_set.relations.size();
  if (n_languages < 2 || n_relations == 0) return {};
  const auto is_used = arrays.flags("used_relations", {n_languages, n_relations});
  std::vector<LanguageUsage> usages(n_languages);
  for (size_t language = 0; language < n_languages; ++language) {
    const auto row = is_used.subspan(language * n_relations, n_relations);
    usages[language].relations.assign(row.begin(), row.end());
  }
  for_each_use(arrays, label_set, [&](size_t language, size_t tag, int value) {
    const std::string& name = label_set.features[value];
    const auto own = static_cast<size_t>(upos_named(label_set.tags[tag]));
    const auto external = static_cast<size_t>(upos_named(feature_value(name, kExternalTag)));
    usages[language].external_tags[own].set(external);
    if (name == kTypo) usages[language].typos.set(own);
  });
  return usages;
}

}  // namespace pparc::runtime
