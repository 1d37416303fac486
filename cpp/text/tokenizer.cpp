#include "text/tokenizer.hpp"

#include <tuple>
#include <utility>

#include "text/decoration.hpp"
#include "text/english.hpp"

namespace pparc::text {
namespace {

NormalisedText::Hyphens hyphens_for(const LayoutOptions& options) {
  using enum NormalisedText::Hyphens;
  return options.one_per_line ? kLeave : options.is_english ? kJoinEnglish : kJoin;
}

// Calls `visit` with the part of each span that lies in the block, counted from the block's start.
void for_each_within(std::span<const Span> spans, Span block, auto visit) {
  auto span = std::ranges::upper_bound(spans, block.start, {}, &Span::end);
  for (; span != spans.end() && span->start < block.end; ++span) {
    visit(
        Span{std::max(span->start - block.start, 0), std::min(span->end, block.end) - block.start});
  }
}

bool has_blank_line(Text gap) {
  for (int at = 0; at < gap.size(); ++at) {
    if (gap[at] == '\n' && gap[gap.skip(at + 1, 0, U" \t\r")] == '\n') return true;
  }
  return false;
}

}  // namespace

Tokenizer::Tokenizer(Text text, const LayoutOptions& options, Markup markup, Segmenter segmenter)
    : options_(options),
      markup_(std::move(markup)),
      segmenter_(std::move(segmenter)),
      normalised_(text, markup_.skipped, hyphens_for(options)),
      blocks_(find_blocks(normalised_.text(), options)) {
  for (Span& span : markup_.hidden) span = normalised_.from_original(span);
  for (Span& span : markup_.whole) span = normalised_.from_original(span);
}

const Sentence* Tokenizer::next() {
  while (next_token_ == tokens_.size()) {
    if (next_block_ == blocks_.size()) return nullptr;
    read_block(blocks_[next_block_++]);
  }
  const size_t end = sentence_end();
  const std::span tokens(tokens_.begin() + next_token_, tokens_.begin() + end);
  const bool has_prose = !std::ranges::all_of(tokens, &Token::is_markup);
  sentence_.words.clear();
  for (const Token& token : tokens) add_words(token, token.is_markup && has_prose);

  const Text gap = normalised_.text()[{last_end_, block_start_ + tokens.front().span.start}];
  sentence_.starts_paragraph = (!last_end_ && !options_.is_continued) || has_blank_line(gap);
  sentence_.was_cut = (next_token_ > 0 && !tokens.front().starts_sentence) ||
                      (end < tokens_.size() && !tokens_[end].starts_sentence);
  last_end_ = block_start_ + tokens.back().span.end;
  next_token_ = end;
  return &sentence_;
}

void Tokenizer::read_block(const Block& block) {
  block_start_ = block.span.start;
  block_text_ = normalised_.text()[block.span];
  Paragraph paragraph(block_text_);
  const auto set_aside = [&](Span span) { paragraph.set_aside(span); };
  for_each_within(block.leaders, block.span, set_aside);
  const size_t n_leaders = paragraph.markup().size();
  for_each_within(markup_.hidden, block.span, set_aside);
  const bool has_tags = paragraph.markup().size() > n_leaders;
  for_each_within(markup_.whole, block.span, [&](Span span) { paragraph.keep_whole(span); });
  set_aside_decoration(paragraph, options_.is_english);

  next_token_ = 0;
  tokens_.clear();
  tokens_ = options_.is_english ? cut_english(paragraph.prose()) : segmenter_(paragraph.prose());
  if (options_.is_english) find_english_sentences(paragraph, options_.one_per_line, tokens_);
  // A picture's tag, say, would be read as words for want of any others.
  if (tokens_.empty() && has_tags && block_text_.has(kLetter) && !options_.one_per_line) return;
  if (!paragraph.markup().empty()) {
    tokens_.insert(tokens_.end(), paragraph.markup().begin(), paragraph.markup().end());
    std::ranges::stable_sort(tokens_, {}, [](const Token& token) { return token.span.start; });
  }
  settle_sentence_starts(paragraph.prose());
}

// Every sentence needs a letter or a digit, and markup between two goes with the one it touches.
void Tokenizer::settle_sentence_starts(Text prose) {
  const auto trails = [&](size_t i) {
    const Text gap = block_text_[{tokens_[i - 1].span.end, tokens_[i].span.start}];
    const bool is_picture = is(block_text_[tokens_[i].span.start], kPicture);
    return !gap.size() || (is_picture && !is_any('\n', gap.view()));
  };
  Token* last_start = nullptr;
  bool has_word = false;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (std::exchange(tokens_[i].starts_sentence, false) && has_word && !options_.one_per_line) {
      size_t first = i;
      while (tokens_[first - 1].is_markup) --first;
      while (first < i && trails(first)) ++first;
      last_start = &tokens_[first];
      last_start->starts_sentence = true;
      has_word = false;
    }
    has_word = has_word || prose[tokens_[i].span].has(kAlphanumeric);
  }
  if (last_start && !has_word) last_start->starts_sentence = false;
}

// A sentence that is too long is cut at a semicolon, a line break or a comma, if it has any.
size_t Tokenizer::sentence_end() {
  if (options_.one_per_line) return tokens_.size();
  const size_t limit = next_token_ + kLongestSentence;
  for (size_t end = next_token_ + 1; end <= limit; ++end) {
    if (end == tokens_.size() || tokens_[end].starts_sentence) return end;
  }
  const auto merit = [&](size_t place) {
    const Text last = block_text_[tokens_[place - 1].span];
    const Text gap = block_text_[{tokens_[place - 1].span.end, tokens_[place].span.start}];
    return std::tuple(last.size() == 1 && is_any(last[0], U".;:"), is_any('\n', gap.view()),
                      last.spells(U","), gap.size() > 0);
  };
  size_t best = limit;
  for (size_t place = limit; place >= limit - kLongestSentence / 2; --place) {
    if (merit(place) > merit(best)) best = place;
  }
  return best;
}

// Words that spell their token each have their own offsets, and others all have the token's.
void Tokenizer::add_words(const Token& token, bool is_markup) {
  const auto in_original = [&](Span span) {
    return normalised_.to_original({block_start_ + span.start, block_start_ + span.end});
  };
  const Span whole = in_original(token.span);
  const bool has_space = is(block_text_[token.span.end], kSpace);
  if (token.words.empty()) {
    sentence_.words.push_back({block_text_[token.span], whole, whole, 1, is_markup, has_space});
    return;
  }
  std::u32string joined;
  for (const std::u32string& word : token.words) joined += word;
  const bool is_spelt = joined == block_text_[token.span].view();
  const int count = static_cast<int>(token.words.size());
  int start = token.span.start;
  for (const std::u32string& word : token.words) {
    const Span own{start, start + static_cast<int>(word.size())};
    sentence_.words.push_back(
        {Text(word), is_spelt ? in_original(own) : whole, whole, count, false, has_space});
    start = own.end;
  }
}

}  // namespace pparc::text
