#include "text/pp_words.hpp"

#include "text/lexicon.hpp"
#include "text/utf8.hpp"

namespace pparc::text {
namespace {

bool can_be_object(Text word) {
  const bool is_face = is_any(word[0], U":;=") && is_any(word.back(), U"DPp") &&
                       word.size() == (word[1] == '-' ? 3 : 2);
  if (is_face || word.spells(U"<3")) return false;
  return std::ranges::any_of(word, [](char32_t c) {
    return is(c, kAlphanumeric) || is_any(c, U"%‰#§°") || is_any(c, kAmountSigns);
  });
}

}  // namespace

bool can_be_pp(std::string_view preposition, std::string_view object) {
  return (preposition == "@" || Text(decode_utf8(preposition)).has(kLetter)) &&
         can_be_object(Text(decode_utf8(object)));
}

}  // namespace pparc::text
