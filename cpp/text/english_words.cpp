// Within each run of visible characters, the first rule that matches gives the next token. A rule
// returns the end of its match, or else 0. Searches that may fail are bounded, to keep time linear.
#include "text/addresses.hpp"
#include "text/english.hpp"
#include "text/lexicon.hpp"

namespace pparc::text {
namespace {

bool is_apostrophe(char32_t c) { return c == '\'' || c == U'’'; }

int skip_word(Text chunk, int at) { return chunk.skip(at, kWordCharacter); }

// "U.S" in "U.S.", and "Mr" in "Mr.Li".
int abbreviation(Text chunk, int at) {
  int end = at + 1, letters = 1;
  for (; chunk[end] == '.' && is(chunk[end + 1], kLetter) && chunk[end + 2] == '.'; end += 2) {
    if (++letters > 8) return 0;
  }
  if (letters == 1) end = chunk.has_at(at, U"ph.d.") ? at + 4 : chunk.skip(at, kLetter, {}, 8);
  if (!is(chunk[at], kLetter) || chunk[end] != '.' || is(chunk[end + 1], kLower)) return 0;
  const int next = chunk.skip(end + 1, kWordCharacter, {}, kLongestName);
  if (letters > 1) return next == end + 2 ? 0 : end;
  const uint32_t wanted = kAbbreviation | kConnective | (is(chunk[at], kUpper) ? kTitle : 0u) |
                          (is(chunk[end + 1], kDigit) && end > at + 1 ? kNumbering : 0u);
  const bool goes_on = next > end + 1 && chunk[next] == '.' && is_word_character(chunk[next + 1]);
  return classes_of(chunk[{at, end}]) & wanted && !goes_on ? end : 0;
}

// "os.path", ".env" or "run()".
int code_name(Text chunk, int at) {
  const bool is_hidden = at == 0 && chunk[0] == '.' && chunk.skip(1, kLower, {}, 2) == 3;
  if (!is_hidden && !is(chunk[at], kLetter | kConnector)) return 0;
  const int first = chunk.skip(at, kWordCharacter, {}, kLongestName);
  const int end = skip_dotted_parts(chunk, first);
  return chunk.has_at(end, U"()") ? end + 2 : end > first ? end : 0;
}

// "--flag", "#topic" or "@name".
int handle(Text chunk, int at) {
  const bool is_flag = chunk.has_at(0, U"--") && is(chunk[2], kLower);
  if (at > 0 || !(is_flag || (is_any(chunk[0], U"#@") && is(chunk[1], kLetter)))) return 0;
  const int end = chunk.skip(1, kWordCharacter, U"-");
  return chunk.has_at(end, U".com") ? end + 4 : end;
}

int fixed_form(Text chunk, int at) {
  if (is_word_character(chunk[at - 1])) return 0;
  for (const std::u32string_view form : {U"c++", U"c#", U"b/c", U"w/o", U"w/out", U"n/a", U"w/"}) {
    const int end = at + static_cast<int>(form.size());
    if (chunk.has_at(at, form) &&
        !(is_word_character(form.back()) && is_word_character(chunk[end])))
      return end;
  }
  return 0;
}

// In these shapes 0 is a digit, 9 is a digit or nothing, and a is a letter.
int phone_or_date(Text chunk, int at) {
  constexpr std::string_view kShapes[] = {
      "0-000-000-0000", "000-000-0000", "0-000-0000",   "000-0000",   "0-0000",
      "00000-0000",     "09-09-0000",   "000/000-0000", "09/09/0999", "0/00",
      "00/09",          "0000-00-00",   "00-aaa-0999"};
  if (!is(chunk[at], kDigit)) return 0;
  for (const std::string_view shape : kShapes) {
    int end = at;
    const bool fits = std::ranges::all_of(shape, [&](char part) {
      const bool found = part == '0' || part == '9' ? is(chunk[end], kDigit)
                         : part == 'a'              ? is(chunk[end], kLetter)
                                                    : chunk[end] == static_cast<char32_t>(part);
      end += found;
      return found || part == '9';
    });
    if (fits && !is_word_character(chunk[end])) return end;
  }
  return 0;
}

// "'90s", "'s", "'em" or "'til".
int elision(Text chunk, int at) {
  if (!is_apostrophe(chunk[at])) return 0;
  const int end = chunk.skip(at + 1, kWordCharacter, {}, 4);
  const Text rest = chunk[{at + 1, end}];
  if (rest.skip(0, kDigit) == 2 && !is_word_character(chunk[at - 1])) {
    return rest.size() == 2 + rest.has_at(2, U"s") ? end : 0;
  }
  const bool is_known = rest.spells(U"s") || rest.spells(U"em") || rest.spells(U"til");
  return is_known && !is_apostrophe(chunk[end]) ? end : 0;
}

int number(Text chunk, int at) {
  if (chunk[at] == '.' && is(chunk[at + 1], kDigit)) {
    const char32_t before = chunk[at - 1];
    return is_word_character(before) || before == '.' ? 0 : chunk.skip(at + 1, kDigit);
  }
  int end = chunk.skip(at, kDigit);
  if (end == at) return 0;
  while (is_any(chunk[end], U".,:") && is(chunk[end + 1], kDigit))
    end = chunk.skip(end + 1, kDigit);
  const Span suffix{end, skip_word(chunk, end)};
  const bool is_time = chunk.has_at(end, U"a.m") || chunk.has_at(end, U"p.m");
  return is_time || classes_of(chunk[suffix]) & kMeasure ? end : suffix.end;
}

// With any prefix, apostrophes and ampersand: "e-mail", "O'Neil's", "AT&T".
int word(Text chunk, int at) {
  int end = skip_word(chunk, at);
  if (end == at) return 0;
  if (chunk[end] == '-' && is_word_character(chunk[end + 1]) &&
      classes_of(chunk[{at, end}]) & kPrefix) {
    end = skip_word(chunk, end + 1);
  }
  while (is_word_character(chunk[end + 1]) &&
         (is_apostrophe(chunk[end]) || (chunk[end] == '&' && !is_word_character(chunk[end + 2])))) {
    end = skip_word(chunk, end + 1);
  }
  return end;
}

int punctuation(Text chunk, int at) {
  const char32_t c = chunk[at];
  if (const int length = emoticon_length(chunk[{at, chunk.size()}])) return at + length;
  if (c == '.' && is(chunk[at - 1], kLetter) && !chunk.has_at(at, U"...")) {
    const Text before = chunk[{chunk.skip_back(at, kLetter), at}];
    const bool is_initial = before.size() == 1 && chunk[at - 2] == '.';
    if (is_initial || classes_of(before) & kAbbreviation) return at + 1;  // as in "etc.?"
  }
  if (is_any(c, U".!?")) return chunk.skip(at, 0, U".!?");
  if (is_any(c, U"-=") && is_any(chunk[at + 1], U"-=")) return chunk.skip(at, 0, U"-=");
  if (is_any(c, U"*+~<>$/#,`'‘’") && chunk[at + 1] == c) return chunk.skip(at, 0, {&c, 1});
  return chunk.skip(at + 1, kMark);
}

// Where "gate.After" or "said.Visitors" lacks a space, the place of its stop; but "typing.List" is
// a name.
int stop_without_space(Text token) {
  const int start = token.skip_back(token.size(), kLetter), stop = start - 1;
  if (stop < 2 || token[stop] != '.' || start == token.size()) return 0;
  const Text left = token[{0, stop}], right = token[{start, token.size()}];
  if (right.skip(1, kLower) < right.size()) return 0;
  const uint32_t before = classes_of(left), after = classes_of(right);
  if (after & kExtension) return 0;
  if (!is(right[0], kUpper)) return before & kEnglish && after & kClause ? stop : 0;
  if (left.skip(0, kLetter) < left.size()) {
    const Text last_part = left[{left.skip_back(stop, kLetter), stop}];
    return after & kOpener && classes_of(last_part) & kExtension ? stop : 0;
  }
  if (right.size() == 1)
    return right[0] == 'I' || (right[0] == 'A' && before & kEnglish) ? stop : 0;
  const bool is_inflected = right.back() == 's' || right.has_at(right.size() - 2, U"ly");
  const bool is_no_class = after & kEnglish ? is_inflected && !(after & kName) : after & kName;
  return after & kOpener || (before & (kEnglish | kName) && is_no_class) ? stop : 0;
}

int token_end(Text chunk, int at) {
  const int letters = chunk.skip(at, kLetter);
  const int rest = chunk.size() - letters;
  if (letters > at && (rest == 0 || (rest == 1 && is_any(chunk.back(), U",.")))) return letters;
  if (const int end = marked_address(chunk, at)) return end;
  for (const auto rule : {file_or_site, abbreviation, code_name}) {
    if (const int end = rule(chunk, at)) {
      const int stop = stop_without_space(chunk[{at, end}]);
      return stop ? at + stop : end;
    }
  }
  for (const auto rule : {handle, fixed_form, phone_or_date, elision, number, word}) {
    if (const int end = rule(chunk, at)) return end;
  }
  return punctuation(chunk, at);
}

// The length of the "n't" or "'s" that ends a word, or else 0.
int clitic_length(Text word) {
  const int apostrophe = word.skip_back(word.size(), kLetter, 2) - 1;
  if (!is_apostrophe(word[apostrophe])) return 0;
  const Text ending = word[{apostrophe + 1, word.size()}];
  const bool is_negation = ending.spells(U"t") && word.has_at(apostrophe - 1, U"n");
  constexpr std::u32string_view kEndings[] = {U"s", U"m", U"d", U"ll", U"re", U"ve"};
  if (!is_negation && std::ranges::none_of(kEndings, [&](auto e) { return ending.spells(e); })) {
    return 0;
  }
  const int start = apostrophe - is_negation;
  return is_word_character(word[start - 1]) ? word.size() - start : 0;
}

// The length of the second word in "cannot", or in a contraction that lacks its apostrophe.
int fused_length(Text word) {
  constexpr std::pair<std::u32string_view, int> kFused[] = {
      {U"dont", 2},    {U"doesnt", 2},  {U"didnt", 2},    {U"cant", 2},   {U"wont", 2},
      {U"couldnt", 2}, {U"wouldnt", 2}, {U"shouldnt", 2}, {U"isnt", 2},   {U"arent", 2},
      {U"wasnt", 2},   {U"werent", 2},  {U"hasnt", 2},    {U"havent", 2}, {U"hadnt", 2},
      {U"aint", 2},    {U"cannot", 3},  {U"gonna", 2},    {U"wanna", 2},  {U"gotta", 2},
      {U"outta", 2},   {U"im", 1},      {U"ive", 2},      {U"thats", 1},  {U"whats", 1},
      {U"theres", 1},  {U"youre", 2},   {U"theyre", 2},   {U"hes", 1},    {U"shes", 1}};
  if (!is_any(ascii_lower(word.back()), U"tamse") || word.view() == U"IM") return 0;
  for (const auto& [form, length] : kFused) {
    if (word.spells(form)) return length;
  }
  return 0;
}

std::vector<std::u32string> words_of(Text token) {
  const int length = std::max(clitic_length(token), fused_length(token));
  if (!length) return {};
  const int last = token.size() - length;
  const bool may_have_two = is_apostrophe(token[last]) && token.has_at(last + 1, U"ve");
  const int middle = last - (may_have_two ? clitic_length(token[{0, last}]) : 0);
  std::vector<std::u32string> words;
  for (const Span part : {Span{0, middle}, Span{middle, last}, Span{last, token.size()}}) {
    if (part.size()) words.emplace_back(token[part].view());
  }
  return words;
}

}  // namespace

int emoticon_length(Text text) {
  int end = 0;
  if (is_any(text[0], U":;=")) {
    const int mouth = 1 + (text[1] == '-');
    const bool is_letter = is_any(text[mouth], text[0] == ':' ? U"DPp/" : U"DPp");
    end = is_letter ? mouth + 1 : is_any(text[mouth], U"()") ? text.skip(mouth, 0, U"()") : 0;
  } else if (text.has_at(0, U"<3")) {
    end = 2;
  } else if (text[0] == '^') {
    const int eye = text.skip(1, 0, U"_");
    end = text[eye] == '^' ? eye + 1 : 0;
  }
  return is_word_character(text[end]) || text[end] == '/' ? 0 : end;
}

std::vector<Token> cut_english(Text prose) {
  std::vector<Token> tokens;
  tokens.reserve(prose.size() / 4 + 1);
  for (int start = prose.skip(0, kSpace); start < prose.size();) {
    const Text chunk = prose[{start, prose.skip(start, kVisible)}];
    for (int at = 0, end; at < chunk.size(); at = end) {
      end = token_end(chunk, at);
      tokens.push_back({.span = {start + at, start + end}, .words = words_of(chunk[{at, end}])});
    }
    start = prose.skip(start + chunk.size(), kSpace);
  }
  return tokens;
}

}  // namespace pparc::text
