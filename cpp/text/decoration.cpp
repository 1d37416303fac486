#include "text/decoration.hpp"

#include <optional>

#include "text/lexicon.hpp"

namespace pparc::text {
namespace {

constexpr char32_t kJoiner = 0x200d, kAsEmoji = 0xfe0f, kKeycap = 0x20e3;

bool is_flag_letter(char32_t c) { return 0x1f1e6 <= c && c <= 0x1f1ff; }
bool is_modifier(char32_t c) {
  return c == kAsEmoji || (0x1f3fb <= c && c <= 0x1f3ff) || (0xe0020 <= c && c <= 0xe007f);
}

Text word_before(Text text, int at) { return text[{text.skip_back(at, kLetter), at}]; }
Text word_at(Text text, int at) { return text[{at, text.skip(at, kLetter)}]; }

// Each of the next five returns the end of what starts at `at`, or else `at`.

int emoji(Text prose, int at) {
  if (is_flag_letter(prose[at])) return at + 1 + is_flag_letter(prose[at + 1]);
  for (int end = at + 1;; end += 2) {
    while (is_modifier(prose[end])) ++end;
    if (prose[end] != kJoiner || !is(prose[end + 1], kPicture)) return end;
  }
}

// "4", "4,5" or "4–7", in digits of this class.
int references(Text prose, int at, unsigned digits, bool may_have_spaces) {
  int end = prose.skip(at, digits, {}, 3);
  while (end > at && is_any(prose[end], U",-–⁻˒")) {
    const int next = end + 1 + (may_have_spaces && prose[end + 1] == ' ');
    if (!is(prose[next], digits)) break;
    end = prose.skip(next, digits, {}, 3);
  }
  return end;
}

int bracketed_citation(const Paragraph& paragraph, int at, bool is_english) {
  const Text prose = paragraph.prose();
  const bool is_attached = is(paragraph.text()[at - 1], kVisible);
  int start = at + 1;
  for (const std::u32string_view label : {U"^", U"note ", U"nb "}) {
    if (prose.has_at(at + 1, label)) start += static_cast<int>(label.size());
  }
  int end = references(prose, start, kDigit, true);
  if (end == start && (is_attached || prose[at + 1] == '^')) {
    end = prose.skip(start, kLower, U" ?", 24);  // "[a]", "[citation needed]", but not "walk[ed]"
    const bool is_letter = end == start + 1 && is_any(prose[start], U"abcfgh");
    const bool is_one_word = prose.skip(start, kLower) == end;
    const bool is_note = is_letter || prose[at + 1] == '^' ||
                         (is_one_word && is_any(prose[at - 1], U".,;]")) || prose[end - 1] == '?' ||
                         prose.has_at(end - 7, U" needed");
    if (!is_note || is(prose[end + 1], kLetter)) return at;
  }
  if (end == start || prose[end] != ']') return at;
  if (is_attached) return end + 1;
  // In "as shown in [4]", it is the object.
  const int previous = prose.skip_back(at, kSpace, 8);
  const bool follows_stop = is_any(prose[previous - 1], U".!?");
  const Text word = word_before(prose, previous);
  const bool follows_word = is_english && word.size() && !(classes_of(word) & kUnfinished);
  const bool is_last = !is(prose[prose.skip(end + 1, kSpace)], kLower);
  return (follows_stop || follows_word) && is_last ? end + 1 : at;
}

// A raised number, or one that was raised before the text lost its formatting: "membrane.12 The".
int bare_citation(Text prose, int at, bool is_english) {
  int stop = at;
  while (at - stop < 3 && is_any(prose[stop - 1], U".,;:!?)\"”’")) --stop;
  const Text word = word_before(prose, stop);
  if (is(prose[at], kSuperscript)) {
    const bool is_power = stop == at ? word.size() < 3 : prose[at - 1] == ')';
    return is_power || !is(prose[stop - 1], kVisible) ? at
                                                      : references(prose, at, kSuperscript, false);
  }
  const bool follows_bracket = at - stop > 1 && prose[stop] == ')';
  if (!is_english || (!follows_bracket && word.size() < 3)) return at;
  if (classes_of(word) & (kAbbreviation | kNumbering | kConnective | kTitle | kLabel)) return at;
  const int end = references(prose, at, kDigit, false);
  if (!is(prose[end], kSpace) || !(follows_bracket || is(word.back(), kLower))) return at;
  if (stop == at) {  // With no stop, only several numbers can be told from a name such as "base64".
    const bool has_several = prose.skip(at, kDigit) < end;
    return has_several && word.size() > 4 && classes_of(word) & kEnglish ? end : at;
  }
  const int next = prose.skip(end, kSpace);
  const Text following = word_at(prose, next);
  if (prose[at - 1] != ',' && prose[at - 1] != ';') {
    return prose[at - 1] != ':' && (next == prose.size() || is(following[0], kUpper)) ? end : at;
  }
  const bool is_clause = following.spells(U"which") || following.spells(U"but");
  return is_clause || classes_of(following) & kUnfinished ? end : at;
}

// An ellipsis within a phrase, as in "to... the pier", is only a pause.
int hesitation(Text prose, int at) {
  if (prose[at] == '.' && (!prose.has_at(at, U"...") || prose[at - 1] == '.')) return at;
  const Text word = word_before(prose, prose.skip_back(at, kSpace, 2));
  if (!(classes_of(word) & kUnfinished)) return at;
  const int end = prose.skip(at, 0, U".…");
  return is(prose[prose.skip(end, kSpace)], kLower) ? end : at;
}

// "2.", "(b)" or "ii)".
struct Enumerator {
  Span span;
  bool has_stop;
  char32_t style;  // '1', 'a' or 'i'
  int value;
};

std::optional<Enumerator> enumerator(Text text, Span chunk, char32_t expected_style) {
  constexpr std::u32string_view kRoman[] = {U"i", U"ii", U"iii", U"iv",
                                            U"v", U"vi", U"vii", U"viii"};
  const bool has_stop = text[chunk.end - 1] == '.';
  const Text label = text[{chunk.start + (!has_stop && text[chunk.start] == '('), chunk.end - 1}];
  if (label.size() && label.size() <= 2 && label.skip(0, 0, U"0123456789") == label.size()) {
    int value = 0;
    for (const char32_t digit : label) value = 10 * value + static_cast<int>(digit - '0');
    return Enumerator{chunk, has_stop, '1', value};
  }
  if (has_stop && label.has(kUpper)) return {};  // an initial
  const auto roman = std::ranges::find(kRoman, label.view());
  if (roman != std::end(kRoman) && !(expected_style == 'a' && label.size() == 1)) {
    return Enumerator{chunk, has_stop, 'i', static_cast<int>(roman - kRoman) + 1};
  }
  const char32_t letter = ascii_lower(label[0]);
  if (label.size() != 1 || letter < 'a' || letter > 'z') return {};
  return Enumerator{chunk, has_stop, 'a', static_cast<int>(letter - 'a') + 1};
}

// Whether an item follows. In "under (a) or (b) of the rule", the letters are words.
bool opens_item(Text text, const Enumerator& found) {
  const int next = text.skip(found.span.end, kSpace);
  const Text word = word_at(text, next);
  if (found.has_stop) return is(word[0], kLetter);
  return is(text[next], kAlphanumeric) && !word.spells(U"and") && !word.spells(U"or") &&
         !word.spells(U"through");
}

// Not in "by (a) the owner or (b) France".
bool opens_sentence(Text text, const Enumerator& found, bool is_english) {
  const Text word = word_at(text, text.skip(found.span.end, kSpace));
  if (!is(word[0], kUpper)) return false;
  return found.has_stop || (is_english && (classes_of(word) & (kEnglish | kName)) == kEnglish);
}

// Whether the text before `end` is like "by", "see figure" or "p.", but not like "the gate".
bool wants_number(Text text, int end) {
  if (text[end - 1] == '.') return classes_of(word_before(text, end - 1)) & kNumbering;
  const Text word = word_before(text, end);
  const Text earlier = word_before(text, std::max(end - word.size() - 1, 0));
  const bool has_article = earlier.spells(U"the") || earlier.spells(U"a");
  return classes_of(word) & (has_article ? kUnfinished : kUnfinished | kLabel);
}

// A number counts only within a series, since "She scored 2. He" has the look of one.
void set_aside_enumerators(Paragraph& paragraph, bool is_english) {
  const Text text = paragraph.text();
  std::optional<Enumerator> last;
  for (int end = 2; end < text.size(); ++end) {
    if (!(text[end - 1] == '.' || text[end - 1] == ')') || !is(text[end], kSpace)) continue;
    const int start = text.skip_back(end, kVisible, 7);
    const auto found = enumerator(text, {start, end}, last ? last->style : 0);
    if (!found || !opens_item(text, *found)) continue;
    const int previous = text.skip_back(start, kSpace);
    const bool has_stop = found->has_stop;
    if (has_stop && is_english && wants_number(text, previous)) continue;
    if (last && last->style == found->style && last->has_stop == has_stop &&
        last->value + 1 == found->value) {
      for (const Enumerator& item : {*last, *found}) {
        paragraph.set_aside(item.span, opens_sentence(text, item, is_english));
      }
      last = found;
    } else if (!previous || (found->value == 1 && !(has_stop && is(text[previous - 1], kLetter)))) {
      last = found;
    }
  }
}

}  // namespace

void set_aside_decoration(Paragraph& paragraph, bool is_english) {
  const Text prose = paragraph.prose();
  for (int at = 0; at < prose.size(); ++at) {
    const char32_t c = prose[at];
    int start = at, end = at;
    if (c == '[') {
      end = bracketed_citation(paragraph, at, is_english);
    } else if (is_english && (c == '.' || c == U'…')) {
      end = hesitation(prose, at);
    } else if (c == kKeycap) {
      start = std::max(at - 1 - (prose[at - 1] == kAsEmoji), 0), end = at + 1;
    } else if (is(c, kPicture | kDigit | kSuperscript)) {
      end = is(c, kPicture) ? emoji(prose, at) : bare_citation(prose, at, is_english);
    }
    if (end > start) paragraph.set_aside({start, end});
  }
  set_aside_enumerators(paragraph, is_english);
}

}  // namespace pparc::text
