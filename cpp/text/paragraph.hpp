// The text of one block, as its markup is set aside.
#pragma once

#include <string>
#include <vector>

#include "text/characters.hpp"

namespace pparc::text {

struct Token {
  Span span;
  bool starts_sentence = false;
  bool is_markup = false;
  std::vector<std::u32string> words = {};  // if it has several, as "can't" and French "du" do
};

class Paragraph {
 public:
  explicit Paragraph(Text text) : text_(text), prose_(text.view()) {}

  Text text() const { return text_; }
  // The text with spaces in place of its markup.
  Text prose() const { return Text(prose_); }
  // In the order in which they were found.
  const std::vector<Token>& markup() const { return markup_; }

  // Each run of visible prose in the span becomes a token of markup.
  void set_aside(Span span, bool starts_sentence = false) {
    const Text stretch = prose()[{0, span.end}];
    for (int at = stretch.skip(span.start, kSpace); at < span.end; at = stretch.skip(at, kSpace)) {
      const int end = stretch.skip(at, kVisible);
      markup_.push_back({{at, end}, starts_sentence, true});
      std::fill(prose_.begin() + at, prose_.begin() + end, ' ');
    }
  }

  // Puts letters in place of some code or a formula, so that no rule cuts it.
  void keep_whole(Span span) {
    const auto is_visible = [](char32_t c) { return is(c, kVisible); };
    std::replace_if(prose_.begin() + span.start, prose_.begin() + span.end, is_visible, 'x');
  }

 private:
  Text text_;
  std::u32string prose_;
  std::vector<Token> markup_;
};

}  // namespace pparc::text
