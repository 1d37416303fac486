#include "models/lemma_table.hpp"

#include <algorithm>
#include <map>

namespace pparc {
namespace {

// An ending is evidence about words that were never seen, so one word is too little to go by.
constexpr int kLeastGainOfEnding = 2;
constexpr size_t kLongestRewrittenWord = 200;  // bytes; finding a rewrite takes quadratic time

bool starts_character(std::string_view text, size_t at) {
  return at == text.size() || (text[at] & 0xc0) != 0x80;
}

// The rewrite that keeps the longest run of characters that the word and its lemma share.
runtime::Rewrite rewrite_between(std::string_view word, std::string_view lemma) {
  size_t in_word = 0, in_lemma = 0, longest = 0;
  for (size_t i = 0; i + longest < word.size(); ++i) {
    for (size_t j = 0; starts_character(word, i) && j + longest < lemma.size(); ++j) {
      const std::string_view rest = word.substr(i);
      size_t length = std::ranges::mismatch(rest, lemma.substr(j)).in1 - rest.begin();
      while (length > 0 && !starts_character(rest, length)) --length;
      if (length > longest) in_word = i, in_lemma = j, longest = length;
    }
  }
  return {word.substr(0, in_word), lemma.substr(0, in_lemma), word.substr(in_word + longest),
          lemma.substr(in_lemma + longest)};
}

// Numbers the distinct rewrites.
class Rewrites {
 public:
  int number_of(const runtime::Rewrite& rewrite) {
    const auto [entry, is_new] = numbers_.try_emplace(parts_of(rewrite), int(rewrites_.size()));
    if (is_new) rewrites_.push_back(rewrite);
    return entry->second;
  }

  const std::vector<runtime::Rewrite>& all() const { return rewrites_; }

  static std::array<std::string_view, 4> parts_of(const runtime::Rewrite& rewrite) {
    return {rewrite.old_prefix, rewrite.new_prefix, rewrite.old_suffix, rewrite.new_suffix};
  }

 private:
  std::map<std::array<std::string_view, 4>, int> numbers_;
  std::vector<runtime::Rewrite> rewrites_;
};

// A value is as in `runtime::Lemmatiser`: a rewrite, and whether the word keeps its capitals.
class LemmaLearner {
 public:
  LemmaLearner(std::span<const LemmaExample> examples, const runtime::LowerCase& lower_case) {
    words_.reserve(examples.size());  // The rewrites point into the words.
    for (const LemmaExample& example : examples) {
      const std::string_view form = example.word.form;
      if (std::max(form.size(), example.lemma.size()) > kLongestRewrittenWord) continue;
      Word& word = words_.emplace_back(Word{example, lower_case(form), {}, {}, {}});
      word.keys = runtime::lemma_keys(example.word, word.lowered);
      word.values = {2 * rewrites_.number_of(rewrite_between(word.lowered, example.lemma)),
                     2 * rewrites_.number_of(rewrite_between(form, example.lemma)) + 1};
      word.is_right = form == example.lemma;
    }
  }

  // Later keys are then learnt only where this table is wrong.
  void start_from(const runtime::Lemmatiser& earlier) {
    for (Word& word : words_)
      word.is_right = earlier.lemma(word.example.word) == word.example.lemma;
  }

  // Learns the keys at one place in each word's list of keys.
  void learn(int place) {
    std::vector<std::pair<uint32_t, Word*>> keyed;
    for (Word& word : words_) {
      if (word.keys[place] != 0) keyed.emplace_back(word.keys[place], &word);
    }
    std::ranges::sort(keyed);
    std::vector<Word*> group;
    for (size_t i = 0; i < keyed.size(); ++i) {
      group.push_back(keyed[i].second);
      if (i + 1 < keyed.size() && keyed[i + 1].first == keyed[i].first) continue;
      learn_key(keyed[i].first, group, place < runtime::kKeysPerEnding);
      group.clear();
    }
  }

  LemmaTable table() const {
    LemmaTable table;
    Rewrites used;
    for (const auto& [key, value] : entries_) {
      table.keys.push_back(key);
      table.values.push_back(2 * used.number_of(rewrites_.all()[value / 2]) + value % 2);
    }
    for (const runtime::Rewrite& rewrite : used.all()) {
      for (const auto part : Rewrites::parts_of(rewrite)) table.rewrites.emplace_back(part);
    }
    return table;
  }

 private:
  struct Word {
    LemmaExample example;
    std::string lowered;
    std::array<uint32_t, runtime::kLemmaKeys> keys;
    std::array<int, 2> values;  // that give its lemma: from lower case, and with its capitals
    bool is_right;              // under the keys so far
  };

  // Unknown words are like rare ones, so for an ending each distinct word counts once.
  void learn_key(uint32_t key, std::span<Word* const> group, bool is_whole_word) {
    if (std::ranges::all_of(group, &Word::is_right)) return;
    const auto weight = [=](const Word* word) { return is_whole_word ? word->example.count : 1; };
    std::map<int, int> votes;
    for (const Word* word : group) {
      for (const int value : word->values) votes[value] += weight(word);
    }
    const auto by_votes = [](const auto& entry) { return entry.second; };
    const int best = std::ranges::max_element(votes, {}, by_votes)->first;

    int gain = 0;
    for (const Word* word : group) gain += weight(word) * (is_right(*word, best) - word->is_right);
    if (gain < (is_whole_word ? 1 : kLeastGainOfEnding)) return;
    if (!entries_.emplace(static_cast<int32_t>(key), best).second) return;
    for (Word* word : group) word->is_right = is_right(*word, best);
  }

  // A value that does not fit the word leaves it to the more general keys.
  bool is_right(const Word& word, int value) const {
    const auto lemma =
        rewrites_.all()[value / 2].apply(value % 2 ? word.example.word.form : word.lowered);
    return lemma ? *lemma == word.example.lemma : word.is_right;
  }

  std::vector<Word> words_;
  Rewrites rewrites_;
  std::map<int32_t, int> entries_;
};

}  // namespace

LemmaTable learn_lemma_table(std::span<const LemmaExample> examples,
                             const runtime::LowerCase& lower_case) {
  LemmaLearner learner(examples, lower_case);
  for (int place = runtime::kLemmaKeys - 1; place >= 0; --place) learner.learn(place);
  return learner.table();
}

LemmaTable learn_lemma_exceptions(std::span<const LemmaExample> examples,
                                  const runtime::LowerCase& lower_case,
                                  const runtime::Lemmatiser& earlier) {
  LemmaLearner learner(examples, lower_case);
  learner.start_from(earlier);
  const auto has_language = [](const LemmaExample& own) { return !own.word.language.empty(); };
  learner.learn(std::ranges::any_of(examples, has_language) ? 0 : 1);  // the most specific key
  return learner.table();
}

}  // namespace pparc
