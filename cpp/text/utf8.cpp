#include "text/utf8.hpp"

#include <bit>
#include <stdexcept>

#include "text/tokenizer.hpp"

namespace pparc::text {
namespace {

// The first character that needs each number of continuation bytes.
constexpr char32_t kFirstWith[] = {0, 0x80, 0x800, 0x10000};

std::string encode(Text text) {
  std::string bytes;
  for (const char32_t c : text) {
    const int more = (c >= kFirstWith[1]) + (c >= kFirstWith[2]) + (c >= kFirstWith[3]);
    bytes.push_back(static_cast<char>(more ? 0xff80 >> more | c >> 6 * more : c));
    for (int i = more - 1; i >= 0; --i)
      bytes.push_back(static_cast<char>(0x80 | (c >> 6 * i & 0x3f)));
  }
  return bytes;
}

}  // namespace

std::u32string decode_utf8(std::string_view bytes) {
  std::u32string text;
  text.reserve(bytes.size());
  for (size_t at = 0; at < bytes.size();) {
    const size_t start = at;
    const auto lead = static_cast<uint8_t>(bytes[at++]);
    const int ones = std::countl_one(lead), more = std::max(ones - 1, 0);
    bool is_valid = ones != 1 && ones <= 4 && at + more <= bytes.size();
    char32_t c = lead & (0x7f >> ones);
    for (int i = 0; is_valid && i < more; ++i, ++at) {
      is_valid = (bytes[at] & 0xc0) == 0x80;
      c = c << 6 | (bytes[at] & 0x3f);
    }
    if (!is_valid || c < kFirstWith[more] || c > kLastCharacter || (0xd800 <= c && c <= 0xdfff)) {
      throw std::invalid_argument("byte " + std::to_string(start) + " of the text is not UTF-8");
    }
    text.push_back(c);
  }
  return text;
}

std::vector<Utf8Sentence> tokenize_utf8(std::string_view text) {
  if (text.size() > size_t{512} << 20) throw std::invalid_argument("the text is over 512 MiB");
  Tokenizer tokenizer{Text(decode_utf8(text))};
  std::vector<Utf8Sentence> sentences;
  while (const Sentence* sentence = tokenizer.next()) {
    Utf8Sentence& shown = sentences.emplace_back();
    for (const Word& word : sentence->words) {
      if (word.is_markup) continue;
      shown.words.push_back(encode(word.form));
      shown.spans.push_back(word.span);
    }
  }
  return sentences;
}

}  // namespace pparc::text
