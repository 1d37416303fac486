#include "runtime/corrections.hpp"

#include <cstdlib>

#include "runtime/hash.hpp"

namespace pparc::runtime {
namespace {

// Below 1, so that a correction does not make the model certain.
constexpr float kCorrectedProbability = 0.9f;

// Any word of a preposition such as "in front of" stands for the same PP.
constexpr int kWordsInAPreposition = 3;

// Makes one choice the likeliest. The others keep their proportions.
void favour(auto& choices, auto& chosen, auto probability) {
  for (auto& choice : choices) probability(choice) *= 1 - kCorrectedProbability;
  probability(chosen) += kCorrectedProbability;
}

void favour_head(PP& pp, int head) {
  pp.corrected_head = head;
  auto place = std::ranges::lower_bound(pp.candidates, head, {}, &Candidate::head);
  if (place == pp.candidates.end() || place->head != head) {
    place = pp.candidates.insert(place, {head, pp.candidates.empty() ? 1. : 0.});
  }
  if (pp.best().head == head) return;
  favour(pp.candidates, *place, [](Candidate& own) -> double& { return own.probability; });
}

// The PP of these two words. If the network found none, a new one replaces any that has either.
PP& pp_of(int preposition, int object, std::vector<PP>& pps) {
  const auto found = std::ranges::find(pps, object, &PP::object);
  if (found != pps.end() && std::abs(found->preposition - preposition) < kWordsInAPreposition) {
    return *found;
  }
  std::erase_if(pps,
                [=](const PP& pp) { return pp.preposition == preposition || pp.object == object; });
  const auto place = std::ranges::lower_bound(pps, preposition, {}, &PP::preposition);
  return *pps.insert(place, PP{.preposition = preposition, .object = object});
}

}  // namespace

uint64_t correction_key(std::span<const std::string_view> words) {
  ListHash hash;
  for (const std::string_view word : words) {
    std::string lowered(word);
    for (char& c : lowered) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    hash = hash.with(lowered);
  }
  return hash.value();
}

// A row of the array has the two halves of a key, the lower first, and then an entry.
Corrections::Corrections(const NamedArrays& arrays, int n_supersenses) {
  constexpr size_t kColumns = 6;
  if (!arrays.has("corrections")) return;
  const std::vector<int32_t> table = arrays.integers("corrections");
  NamedArrays::require(table.size() % kColumns == 0, "corrections", "has the wrong shape");
  for (size_t at = 0; at < table.size(); at += kColumns) {
    const int32_t* const row = &table[at];
    const uint64_t key = uint64_t{uint32_t(row[1])} << 32 | uint32_t(row[0]);
    const int32_t supersense = 0 <= row[5] && row[5] < n_supersenses ? row[5] : -1;
    entries_.emplace(key, Entry{row[2], row[3], row[4], supersense});
  }
}

void Corrections::favour_heads(std::span<const InputWord> words, const LemmaAt& lemma_at,
                               float threshold, std::vector<PP>& pps) const {
  for (PP& pp : pps) favour_by_words(words, lemma_at, pp);

  std::vector<std::string_view> forms;
  for (const InputWord& word : words) forms.push_back(word.form);
  const auto [first, end] = entries_.equal_range(correction_key(forms));
  for (auto entry = first; entry != end; ++entry) {
    const auto [preposition, object, head, supersense] = entry->second;
    const auto [lowest, highest] = std::minmax({preposition, object, head});
    if (lowest < 1 || highest > std::ssize(words) || preposition == object) continue;
    PP& pp = pp_of(preposition, object, pps);
    if (pp.probability < threshold) pp.probability = std::max(threshold, kCorrectedProbability);
    if (pp.candidates.empty() || (head != pp.preposition && head != pp.object)) {
      favour_head(pp, head);
    }
    pp.corrected_supersense = supersense;
  }
}

// If several candidates have been corrected to, the one that the network prefers wins.
void Corrections::favour_by_words(std::span<const InputWord> words, const LemmaAt& lemma_at,
                                  PP& pp) const {
  const auto form = [&](int position) { return words[position - 1].form; };
  const std::string preposition = lemma_at(pp.preposition), object = lemma_at(pp.object);
  Candidate best{0, -1};
  for (const Candidate& candidate : pp.candidates) {
    if (candidate.probability <= best.probability) continue;
    const Entry* entry = find({form(pp.preposition), form(pp.object), form(candidate.head)});
    if (!entry) entry = find({preposition, object, lemma_at(candidate.head)});
    if (entry) best = candidate, pp.corrected_supersense = entry->supersense;
  }
  if (best.head != 0) favour_head(pp, best.head);
}

const Corrections::Entry* Corrections::find(std::array<std::string_view, 3> words) const {
  const auto found = entries_.find(correction_key(words));
  return found != entries_.end() && found->second.head == 0 ? &found->second : nullptr;
}

void Corrections::favour_supersenses(std::vector<PP>& pps) {
  for (PP& pp : pps) {
    if (pp.corrected_supersense < 0) continue;
    float& chosen = pp.supersenses[pp.corrected_supersense];
    if (chosen <= 0.5f) favour(pp.supersenses, chosen, [](float& own) -> float& { return own; });
  }
}

}  // namespace pparc::runtime
