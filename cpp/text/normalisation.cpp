#include "text/normalisation.hpp"

#include "text/lexicon.hpp"

namespace pparc::text {
namespace {

constexpr char32_t kSoftHyphen = 0xad, kZeroWidthSpace = 0x200b, kEscape = 0x1b;
constexpr char32_t kFirstLigature = 0xfb00;
constexpr std::u32string_view kLigatures[] = {U"ff", U"fi", U"fl", U"ffi", U"ffl", U"st", U"st"};
constexpr int kLongestWord = 40;

bool is_ligature(char32_t c) { return c - kFirstLigature < std::size(kLigatures); }

// Joiners belong to emoji and to the spelling of Persian and Indic words, and tags to flags.
bool is_invisible(char32_t c, char32_t previous) {
  if (c == 0x200c || c == 0x200d) {
    const bool is_european = previous < 0x530 || (0x1e00 <= previous && previous < 0x1f00);
    return is(previous, kSpace | kPunctuation | kConnector) ||
           (is_european && is(previous, kLetter));
  }
  return is(c, kFormat) && !(0xe0020 <= c && c <= 0xe007f);
}

// The character that `digits` give in an entity such as "&#233;".
char32_t numbered_character(Text digits, unsigned base) {
  char32_t code = 0;
  for (const char32_t c : digits) code = code * base + (c <= '9' ? c - '0' : (c | 32) - 'a' + 10);
  if (code == 0 || code > kLastCharacter || (0xd800 <= code && code <= 0xdfff)) return 0xfffd;
  return 0x80 <= code && code < 0xa0 ? kEntities.find(Text({&code, 1})) : code;
}

int skip_colour_code(Text text, int at) {
  const int end = text.skip(at + 2, kDigit, U";", 30);
  return text[at + 1] == '[' && text[end] == 'm' ? end + 1 : at;
}

std::u32string spelt_out(Text word) {
  std::u32string letters;
  for (const char32_t c : word) {
    letters += is_ligature(c) ? kLigatures[c - kFirstLigature] : std::u32string_view(&c, 1);
  }
  return letters;
}

// Nothing within "trans-ported", the hyphen in "well-known", and a space too in "pre- and".
std::u32string_view english_joint(Text left, Text right, bool has_other_hyphen) {
  constexpr std::u32string_view kBoundSuffixes[] = {U"ing",  U"ers",  U"ment", U"ments", U"able",
                                                    U"ably", U"ness", U"less", U"ally",  U"ted"};
  const auto is_english = [](const std::u32string& word) {
    return classes_of(Text(word)) & kEnglish;
  };
  const std::u32string first = spelt_out(left), second = spelt_out(right);
  if (is_english(first + second)) return U"";
  if ((right.spells(U"and") || right.spells(U"or")) && !has_other_hyphen) return U"- ";
  const bool is_short = std::min(first.size(), second.size()) < 3 && !has_other_hyphen;
  const bool is_suffix =
      std::ranges::any_of(kBoundSuffixes, [&](auto s) { return right.spells(s); });
  return is_english(first) && is_english(second) && !is_suffix && !is_short ? U"-" : U"";
}

}  // namespace

NormalisedText::NormalisedText(Text original, std::span<const Span> skipped, Hyphens hyphens) {
  text_.reserve(original.size());
  origins_.reserve(original.size());
  auto gap = skipped.begin();
  for (int at = 0, end = 0; at < original.size(); at = end) {
    if (gap != skipped.end() && gap->start <= at) {
      end = std::max(at, gap++->end);
      add('\n', {at, at}), add('\n', {at, at});
      continue;
    }
    const char32_t c = original[at];
    if (c == '&') {
      end = add_entity(original, at);
    } else if (c == '-' || c == kSoftHyphen || c == U'‐') {
      end = add_line_end_hyphen(original, at, hyphens);
    } else if (c == kEscape) {
      end = skip_colour_code(original, at);
    }
    if (end > at) continue;
    end = at + 1;
    if ((' ' <= c && c <= '~') || c == '\n' || c == '\t') {
      add(c, {at, end});
    } else if (c == '\r') {
      add(original[end] == '\n' ? c : '\n', {at, end});
    } else if (c == kZeroWidthSpace && is_any(original[at - 1], U".,;:!?") &&
               is(original[end], kUpper) && is(original[end + 1], kLower)) {
      add(' ', {at, end});
    } else {
      add_mended(c, {at, end});
    }
  }
}

Span NormalisedText::from_original(Span span) const {
  const auto place = [&](int at) {
    const auto found = std::ranges::lower_bound(origins_, at, {}, &Span::start);
    return static_cast<int>(found - origins_.begin());
  };
  return {place(span.start), place(span.end)};
}

void NormalisedText::add(char32_t character, Span origin) {
  text_.push_back(character);
  origins_.push_back(origin);
}

void NormalisedText::add_mended(char32_t c, Span origin) {
  if (is_invisible(c, text().back())) return;
  const int size = text().size();
  if (is(c, kMark) && size - text().skip_back(size, kMark, kMostMarks) == kMostMarks) {
    origins_.back().end = origin.end;
  } else if (is_ligature(c)) {
    for (const char32_t letter : kLigatures[c - kFirstLigature]) add(letter, origin);
  } else if (is(c, kSpace)) {
    add(' ', origin);
  } else if (c == U'‐' || c == U'‑') {
    add('-', origin);
  } else {
    const char32_t plain = c > kFirstLigature ? kPlainLetters.find(Text({&c, 1})) : 0;
    add(plain ? plain : c, origin);
  }
}

int NormalisedText::add_entity(Text original, int at) {
  const bool is_hex = original.has_at(at, U"&#x"), is_number = original[at + 1] == '#';
  const int start = at + 1 + is_number + is_hex;
  const int end = is_hex      ? original.skip(start, 0, U"0123456789abcdefABCDEF", 6)
                  : is_number ? original.skip(start, 0, U"0123456789", 7)
                              : original.skip(start, kAlphanumeric, {}, 31);
  if (end == start || original[end] != ';') return at;
  const Text name = original[{start, end}];
  const char32_t c = is_number ? numbered_character(name, is_hex ? 16 : 10) : kEntities.find(name);
  if (!c) return at;
  add_mended(c, {at, end + 1});
  return end + 1;
}

int NormalisedText::add_line_end_hyphen(Text original, int at, Hyphens hyphens) {
  const int line_end = original.skip(at + 1, 0, U" \t");
  if (hyphens == Hyphens::kLeave || !is_any(original[line_end], U"\r\n")) return at;
  const int next = original.skip(line_end + 1 + original.has_at(line_end, U"\r\n"), 0, U" \t");
  const Span left{original.skip_back(at, kLetter, kLongestWord), at};
  const Span right{next, original.skip(next, kLetter, {}, kLongestWord)};
  if (!left.size() || !right.size()) return at;
  if (original[at] == kSoftHyphen) return next;

  std::u32string_view joint;
  if (is(original[at - 1], kLower) && is(original[next], kUpper)) {
    joint = U"-";
  } else if (hyphens == Hyphens::kJoinEnglish) {
    const bool has_other_hyphen = original[left.start - 1] == '-' || original[right.end] == '-';
    joint = english_joint(original[left], original[right], has_other_hyphen);
  }
  for (const char32_t c : joint) add(c, c == '-' ? Span{at, at + 1} : Span{at + 1, next});
  return next;
}

}  // namespace pparc::text
