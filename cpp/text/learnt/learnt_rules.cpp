#include "text/learnt/learnt_rules.hpp"

namespace pparc::text {
namespace {

// Makes one token of the syllables of each word. Only a single space may part two of them.
std::vector<Token> join_syllables(Text prose, std::span<const Token> tokens,
                                  const WordBoundaries& boundaries) {
  std::vector<Token> joined;
  std::vector<Span> run;
  for (size_t next = 0; next < tokens.size();) {
    run.clear();
    for (; next < tokens.size() && is(prose[tokens[next].span.start], kAlphanumeric); ++next) {
      run.push_back(tokens[next].span);
    }
    if (run.empty()) run.push_back(tokens[next++].span);
    const std::vector<int> cuts = boundaries.cuts(prose, run);
    for (size_t i = 0; i < run.size(); ++i) {
      if (i > 0 && prose[{run[i - 1].end, run[i].start}].view() == U" " &&
          !std::ranges::binary_search(cuts, static_cast<int>(i))) {
        joined.back().span.end = run[i].end;
      } else {
        joined.push_back({run[i]});
      }
    }
  }
  return joined;
}

}  // namespace

std::vector<Token> LearntRules::segment(Text prose, const SentenceLexicon& lexicon,
                                        bool is_one) const {
  const WordBoundaries* within_letters = letters ? &*letters : nullptr;
  std::vector<Token> tokens = cutter.tokens(prose, letters_share_token ? nullptr : within_letters);
  if (syllables) tokens = join_syllables(prose, tokens, *syllables);
  find_sentence_starts(prose, lexicon, is_one, moves_stops, tokens);
  for (auto first = tokens.begin(), end = first; first != tokens.end(); first = end) {
    end = std::ranges::find_if(first + 1, tokens.end(), &Token::starts_sentence);
    splitter.split(prose, {first, end}, letters_share_token ? within_letters : nullptr);
  }
  for (Token& token : tokens) {
    // The prose has a space where the text may have markup.
    const Text form = prose[token.span];
    if (syllables && token.words.empty() && form.has(kSpace)) token.words.emplace_back(form.view());
  }
  return tokens;
}

}  // namespace pparc::text
