#include <algorithm>

#include "parser/features/hashed_corpus.hpp"

namespace pparc::parser {
namespace {

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

size_t next_character(std::string_view text, size_t at) {
  if (at < text.size()) ++at;
  while (at < text.size() && continues_character(text[at])) ++at;
  return at;
}

size_t previous_character(std::string_view text, size_t at) {
  if (at > 0) --at;
  while (at > 0 && continues_character(text[at])) --at;
  return at;
}

// The kinds of character in a word, without repeats: "X-d" for "COVID-19". A capital is whatever
// changed in lower case, so that no script needs a table.
Hash shape(std::string_view word, std::string_view lower) {
  constexpr int kMostRuns = 5;
  Hash hash = 0;
  char last = 0;
  int runs = 0;
  for (size_t i = 0, j = 0; i < word.size() && runs < kMostRuns;) {
    const size_t next_i = next_character(word, i), next_j = next_character(lower, j);
    char kind = word[i];
    if (word.substr(i, next_i - i) != lower.substr(j, next_j - j)) {
      kind = i == 0 ? 'I' : 'X';
    } else if ('0' <= kind && kind <= '9') {
      kind = 'd';
    } else if (('a' <= kind && kind <= 'z') || (kind & 0x80)) {
      kind = 'x';
    }
    if (kind != last) {
      hash = hash * 131 + static_cast<uint8_t>(kind);
      ++runs;
    }
    last = kind, i = next_i, j = next_j;
  }
  return mix(hash);
}

}  // namespace

Form hash_form(std::string_view word, std::string_view lower) {
  Form form{};
  form.word = hash_text(lower);
  form.shape = shape(word, lower);
  size_t end = 0, start = lower.size();
  for (Hash& prefix : form.prefixes) {
    end = next_character(lower, end);
    prefix = hash_text(lower.substr(0, end));
  }
  for (Hash& suffix : form.suffixes) {
    start = previous_character(lower, start);
    suffix = hash_text(lower.substr(start));
  }
  return form;
}

}  // namespace pparc::parser
