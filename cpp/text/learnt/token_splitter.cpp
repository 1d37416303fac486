// Stored weights are keyed by the spelling of the features, so add new ones but change none.
#include "text/learnt/token_splitter.hpp"

namespace pparc::text {
namespace {

constexpr int kLongestSplit = 200;  // characters; a longer token is no word with clitics

Key first_letters(std::u32string_view word, size_t count) { return Key(word.substr(0, count)); }
Key last_letters(std::u32string_view word, size_t count) {
  return Key(word.substr(word.size() - std::min(count, word.size())));
}

Words words_between(Text text, std::span<const Span> letters, std::span<const int> cuts) {
  Words words;
  int start = letters.front().start;
  for (const int cut : cuts) {
    words.emplace_back(text[{start, letters[cut].start}].view());
    start = letters[cut].start;
  }
  if (!cuts.empty()) words.emplace_back(text[{start, letters.back().end}].view());
  return words;
}

}  // namespace

TokenSplitter::TokenSplitter(HashedTable weights, Analyses analyses, std::vector<Clitics> clitics,
                             HashedTable vocabulary, Folding folding)
    : weights_(std::move(weights)),
      analyses_(std::move(analyses)),
      clitics_(std::move(clitics)),
      vocabulary_(std::move(vocabulary)),
      folding_(folding) {
  // Of options with equal scores, the one with the shortest clitics wins.
  std::ranges::stable_sort(clitics_, {}, [](const Clitics& rule) {
    return std::pair(rule.prefix.size(), rule.suffix.size());
  });
  std::erase_if(analyses_, [](const auto& entry) { return entry.second.empty(); });
}

void TokenSplitter::split(Text prose, std::span<Token> sentence,
                          const WordBoundaries* letters) const {
  if (analyses_.empty() && clitics_.empty() && !letters) return;
  const auto text = [&](size_t i) {
    return i < sentence.size() ? prose[sentence[i].span] : Text();
  };
  for (size_t i = 0; i < sentence.size(); ++i) {
    const Window window{text(i - 2), text(i - 1), text(i), text(i + 1)};
    if (window.own.size() > kLongestSplit) continue;
    const std::u32string form = folded(window.own, folding_);
    const auto seen = analyses_.find(form);
    const bool is_new = seen == analyses_.end();
    if (is_new && letters && (clitics_.empty() || is_all_letters(window.own))) {
      if (!is(window.own[0], kLetter) || window.own.view().find_first_of(U"./@") != form.npos)
        continue;
      const std::vector<Span> units = letters_of(prose, sentence[i].span);
      sentence[i].words = words_between(prose, units, letters->cuts(prose, units));
    } else if (!is_new && seen->second.size() == 1) {
      sentence[i].words = as_written(window.own, form, seen->second.front());
    } else {
      const auto options =
          is_new ? options_of_clitics(window, form) : options_seen(window, form, seen->second);
      const auto best = std::ranges::max_element(
          options, {}, [&](const Option& option) { return score(weights_, option.features); });
      if (best != options.end()) sentence[i].words = as_written(window.own, form, best->words);
    }
  }
}

HashedTable TokenSplitter::learn(std::span<const std::vector<GoldToken>> sentences,
                                 const TrainingSettings& settings) const {
  std::vector<Choice> choices;
  for (const std::vector<GoldToken>& tokens : sentences) {
    const auto text = [&](size_t i) { return i < tokens.size() ? Text(tokens[i].form) : Text(); };
    for (size_t i = 0; i < tokens.size(); ++i) {
      const Window window{text(i - 2), text(i - 1), text(i), text(i + 1)};
      const std::u32string form = folded(window.own, folding_);
      const Words& gold = tokens[i].words;
      const auto seen = tokens[i].is_novel ? analyses_.end() : analyses_.find(form);
      const auto options =
          seen != analyses_.end()
              ? options_seen(window, form, seen->second)
              : options_of_clitics(window, form, gold.empty() ? Words{form} : gold);
      const auto right = std::ranges::find(options, gold, &Option::words);
      if (options.size() < 2 || right == options.end()) continue;
      choices.push_back({{}, static_cast<size_t>(right - options.begin())});
      for (const Option& option : options) choices.back().options.push_back(option.features);
    }
  }
  return learn_choices(choices, settings);
}

std::array<Key, 10> TokenSplitter::context(const Window& window) const {
  const std::u32string left = folded(window.left, folding_), right = folded(window.right, folding_);
  return {Key(),
          "<" + Key(left),
          ">" + Key(right),
          "<-" + last_letters(left, 2),
          "<--" + last_letters(left, 3),
          "<<" + Key(folded(window.earlier, folding_)),
          "<+" + first_letters(left, 1),
          ">+" + first_letters(right, 1),
          ">-" + last_letters(right, 2),
          "^" + shape_of(window.own, folding_)};
}

auto TokenSplitter::options_seen(const Window& window, const std::u32string& form,
                                 const std::vector<Words>& analyses) const -> std::vector<Option> {
  const auto cues = context(window);
  std::vector<Option> options;
  for (const Words& words : analyses) {
    Key name = Key(form) + " ";
    for (const std::u32string& word : words) name = name + Key(word) + " ";
    if (words.empty()) name = name + " ";
    options.push_back({words, {}});
    for (const Key cue : cues) options.back().features.add(name + cue);
  }
  return options;
}

auto TokenSplitter::options_of_clitics(const Window& window, const std::u32string& form,
                                       const Words& unseen) const -> std::vector<Option> {
  const auto is_known = [&](const std::u32string& word) {
    return truth(vocabulary_[Key(word)] > std::ranges::count(unseen, word));
  };
  std::vector<Option> options;
  for (const auto& [prefix, suffix, before, after] : clitics_) {
    const size_t n_letters = prefix.size() + suffix.size();
    if (form.size() <= n_letters + 1 || !form.ends_with(suffix) || !form.starts_with(prefix)) {
      continue;
    }
    if (options.empty()) options.emplace_back().features.add("known " + is_known(form));

    const std::u32string stem = form.substr(prefix.size(), form.size() - n_letters);
    Option& option = options.emplace_back(Option{before, {}});
    option.words.push_back(stem);
    option.words.insert(option.words.end(), after.begin(), after.end());

    const Key name =
        Key(prefix) + "|" + Key(suffix) + "|" + digit(static_cast<int>(before.size())) + " ";
    const Key known = "stem " + is_known(stem) + " " + is_known(form);
    option.features.add(known, name + known, name + "#" + digit(std::min(Text(stem).size(), 7)),
                        name + "+" + first_letters(stem, 1), name + "-" + last_letters(stem, 2));
    for (const Key cue : context(window)) option.features.add(name + cue);
  }
  return options;
}

// Folded words that spell the token are cut out of it. Others take its capitals.
Words TokenSplitter::as_written(Text token, const std::u32string& form, Words words) const {
  std::u32string spelling;
  for (const std::u32string& word : words) spelling += word;
  if (words.empty() || std::ranges::any_of(words, [](auto& word) { return word.empty(); }))
    return {};
  if (spelling == form) {
    int start = 0;
    for (size_t n_letters = 0; std::u32string& word : words) {
      n_letters += word.size();
      int end = std::min(start + 1, token.size());
      while (end < token.size() && folded(token[{0, end + 1}], folding_).size() <= n_letters) ++end;
      word = token[{start, end}].view();
      start = end;
    }
    std::erase(words, U"");
  } else if (token.size() > 1 && token.has(kUpper) && !token.has(kLower)) {
    for (std::u32string& word : words) std::ranges::transform(word, word.begin(), upper_case);
  } else if (is(token[0], kUpper)) {
    words[0][0] = upper_case(words[0][0]);
  }
  return words;
}

}  // namespace pparc::text
