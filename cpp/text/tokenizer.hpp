// Raw text to sentences of words, each of which knows where it stands in the text.
// All offsets count code points of the text as it was given.
#pragma once

#include <functional>

#include "text/layout.hpp"
#include "text/normalisation.hpp"
#include "text/paragraph.hpp"

namespace pparc::text {

constexpr int kLongestSentence = 500;  // tokens, past which a sentence of running text is cut

// What a parser of Markdown or HTML found. Each list is in order, and plain text needs none.
struct Markup {
  std::vector<Span> skipped;  // has no tokens, and ends a block: a fenced program, "</td>"
  std::vector<Span> hidden;   // has tokens that models are not shown: "**", "<b>"
  std::vector<Span> whole;    // is one word: "`a.b(c)`" without its quotes
};

struct Word {
  Text form;  // as mended, but in the original's normal form
  Span span;
  Span token;  // the same, unless it is one of several words in its token
  int words_in_token;
  bool is_markup;  // never true of all a sentence's words
  bool has_space_after;
};

struct Sentence {
  std::vector<Word> words;
  bool starts_paragraph = false;
  bool was_cut = false;  // It is a part of a sentence that was too long.

  Span span() const { return {words.front().token.start, words.back().token.end}; }
};

// The tokens of a paragraph's prose in some language other than English, in order.
using Segmenter = std::function<std::vector<Token>(Text prose)>;

class Tokenizer {
 public:
  // `segmenter` is needed unless the text is English. No character may exceed `kLastCharacter`.
  explicit Tokenizer(Text text, const LayoutOptions& options = {}, Markup markup = {},
                     Segmenter segmenter = {});

  // Null after the last. A sentence lasts until the next call.
  const Sentence* next();

 private:
  void read_block(const Block& block);
  void settle_sentence_starts(Text prose);
  size_t sentence_end();
  void add_words(const Token& token, bool is_markup);

  LayoutOptions options_;
  Markup markup_;
  Segmenter segmenter_;
  NormalisedText normalised_;
  std::vector<Block> blocks_;
  size_t next_block_ = 0;

  Text block_text_;
  int block_start_ = 0;
  std::vector<Token> tokens_;  // of the block, with offsets in it
  size_t next_token_ = 0;
  int last_end_ = 0;  // of the sentence before, in the normalised text
  Sentence sentence_;
};

}  // namespace pparc::text
