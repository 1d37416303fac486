#include "runtime/morphology/lemmas.hpp"

#include <algorithm>

#include "runtime/hash.hpp"

namespace pparc::runtime {

std::optional<std::string> Rewrite::apply(std::string_view word) const {
  const size_t replaced = old_prefix.size() + old_suffix.size();
  if (word.size() < replaced || !word.starts_with(old_prefix) || !word.ends_with(old_suffix)) {
    return std::nullopt;
  }
  std::string lemma(new_prefix);
  lemma.append(word.substr(old_prefix.size(), word.size() - replaced)).append(new_suffix);
  return lemma.empty() ? std::nullopt : std::optional(std::move(lemma));
}

std::array<uint32_t, kLemmaKeys> lemma_keys(const TaggedWord& word, std::string_view lowered) {
  const ListHash tag = ListHash().with(word.tag), features = tag.with(word.features);
  const ListHash scopes[kKeysPerEnding] = {features.with(word.language), features,
                                           tag.with(word.language), tag};
  const int step = word.language.empty() ? 2 : 1;  // Every other scope has the language.
  std::array<uint32_t, kLemmaKeys> keys{};
  const auto write = [&](int group, std::string_view kind, std::string_view text) {
    for (int scope = step - 1; scope < kKeysPerEnding; scope += step) {
      const uint64_t hash = scopes[scope].with(kind).with(text).value();
      keys[group * kKeysPerEnding + scope] = static_cast<uint32_t>(hash ^ hash >> 32);
    }
  };
  write(0, "word", lowered);
  size_t start = lowered.size();
  for (int length = 0; length <= kLongestEnding; ++length) {
    write(1 + kLongestEnding - length, "", lowered.substr(start));
    if (start == 0) break;
    while (--start > 0 && (lowered[start] & 0xc0) == 0x80) {
    }
  }
  return keys;
}

Lemmatiser::Lemmatiser(const NamedArrays& arrays)
    : folding_(arrays, "lemma_folding"),
      lower_case_(arrays.integers("lower_case")),
      keys_(arrays.integers("lemma_keys")),
      values_(arrays.integers("lemma_values", std::ssize(keys_))),
      rewrites_(arrays.strings("lemma_rewrites")) {
  const auto is_rewrite = [&](int32_t value) {
    return value >= 0 && value / 2 < std::ssize(rewrites_) / 4;
  };
  NamedArrays::require(std::ranges::is_sorted(keys_), "lemma_keys", "is out of order");
  NamedArrays::require(std::ranges::all_of(values_, is_rewrite), "lemma_values",
                       "names a rewrite that is missing");
}

std::string Lemmatiser::lemma(const TaggedWord& word) const {
  std::string scratch;
  const std::string_view form = folding_(word.form, scratch);
  const std::string lowered = lower_case_(form);
  for (const uint32_t hash : lemma_keys(word, lowered)) {
    if (hash == 0) continue;
    const auto key = std::ranges::lower_bound(keys_, static_cast<int32_t>(hash));
    if (key == keys_.end() || *key != static_cast<int32_t>(hash)) continue;
    const int32_t value = values_[key - keys_.begin()];
    const std::string_view* const parts = &rewrites_[value / 2 * 4];
    const Rewrite rewrite{parts[0], parts[1], parts[2], parts[3]};
    if (auto lemma = rewrite.apply(value % 2 ? form : lowered)) return std::move(*lemma);
  }
  return std::string(form.empty() ? word.form : form);
}

}  // namespace pparc::runtime
