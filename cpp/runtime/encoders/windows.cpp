#include "runtime/encoders/windows.hpp"

namespace pparc::runtime {

void Windows::clear() {
  subwords.clear(), casings.clear(), firsts.clear(), words.clear();
  starts.assign(1, 0);
}

void Windows::add(std::span<const InputWord> sentence) {
  constexpr int kSpecials = 2;
  int length = kSpecials;
  cut_.clear();
  for (const InputWord& word : sentence) {
    length += cut_.emplace_back(tokenizer_.cut(word.form, workspace_)).count;
  }
  const auto n = static_cast<int>(sentence.size());
  const int words_per_window = length <= longest_ ? n : (longest_ - kSpecials) / kMostSubwords;
  const int margin = length <= longest_ ? 0 : words_per_window / 4;
  for (int first = 0, step = words_per_window - 2 * margin; first < n; first += step) {
    add_window(std::max(first - margin, 0), std::min(first + step + margin, n), first,
               first + step);
  }
}

void Windows::add_window(int start, int end, int first, int last) {
  const auto append = [&](const WordSubwords& word) {
    const int32_t number = words.empty() ? 0 : words.back() + 1;
    for (int i = 0; i < word.count; ++i) {
      subwords.push_back(word.ids[i]), casings.push_back(word.casing), words.push_back(number);
    }
  };
  append({{tokenizer_.opening()}, 1, 0});
  for (int word = start; word < end; ++word) {
    if (first <= word && word < last) firsts.push_back(static_cast<int32_t>(subwords.size()));
    append(cut_[word]);
  }
  append({{tokenizer_.closing()}, 1, 0});
  starts.push_back(static_cast<int32_t>(subwords.size()));
}

}  // namespace pparc::runtime
