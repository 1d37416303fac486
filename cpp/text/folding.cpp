#include "text/folding.hpp"

namespace pparc::text {
namespace {

struct CasePair {
  char32_t upper, lower;
};
struct Composition {
  char32_t base, mark, composed;
};
struct ScriptRun {
  char32_t first, name[4];
};

#include "text/tables/letters.inc"

char32_t lower_case(char32_t c) {
  if (c < 0x80 || !is(c, kUpper)) return ascii_lower(c);
  const auto found = std::ranges::lower_bound(kCasePairs, c, {}, &CasePair::upper);
  return found != std::end(kCasePairs) && found->upper == c ? found->lower : c;
}

// The one character that stands for both, or else 0.
char32_t composition(char32_t base, char32_t mark) {
  // Unicode 3.12 gives the arithmetic of Hangul syllables.
  if (base - 0x1100 < 19 && mark - 0x1161 < 21) {
    return 0xac00 + ((base - 0x1100) * 21 + mark - 0x1161) * 28;
  }
  if (base - 0xac00 < 11172 && (base - 0xac00) % 28 == 0 && mark - 0x11a8 < 27) {
    return base + mark - 0x11a7;
  }
  const auto parts = [](const Composition& row) { return std::pair(row.base, row.mark); };
  const auto found = std::ranges::lower_bound(kCompositions, std::pair(base, mark), {}, parts);
  const bool is_found = found != std::end(kCompositions) && parts(*found) == std::pair(base, mark);
  return is_found ? found->composed : 0;
}

// The tatweel, which only stretches an Arabic word, counts as one.
bool is_vowel_point(char32_t c) { return 0x590 <= c && c < 0x700 && (c == 0x640 || is(c, kMark)); }

char32_t plain_form(char32_t c) {
  switch (c) {
    case U'`':
    case U'´':
    case U'‘':
    case U'׳':
      return '\'';
    case U'“':
    case U'”':
    case U'״':
      return '"';
    case U'־':
      return '-';
    case U'ٱ':
      return U'ا';
    default:
      return c;
  }
}

}  // namespace

std::u32string folded(Text text, Folding folding) {
  std::u32string result;
  result.reserve(text.size());
  for (int at = 0; at < text.size(); ++at) {
    char32_t c = text[at];
    if (!result.empty() && !is_stable_in_nfc(c)) {
      if (const char32_t both = composition(result.back(), c)) {
        result.back() = both;
        continue;
      }
    }
    if (folding == Folding::kSpelling) {
      if (is_vowel_point(c)) continue;
      c = plain_form(c);
    }
    const bool is_final_sigma =
        c == U'Σ' && is(text[at - 1], kLetter) && !is(text[at + 1], kLetter);
    result.push_back(c == U'’' ? '\'' : is_final_sigma ? U'ς' : lower_case(c));
    if (c == U'İ') result.push_back(0x307);  // Its dot stays, as in Python.
  }
  return result;
}

char32_t upper_case(char32_t c) {
  const auto found = std::ranges::find(kCasePairs, c == U'ς' ? U'σ' : c, &CasePair::lower);
  return found != std::end(kCasePairs) ? found->upper : c;
}

bool is_stable_in_nfc(char32_t c) {
  const bool is_cyrillic_or_han = (0x400 <= c && c < 0x483) || (0x309b <= c && c < 0xa000);
  if (c < 0x300 || is_cyrillic_or_han) return true;
  return (std::ranges::upper_bound(kUnstableEdges, c) - kUnstableEdges) % 2 == 0;
}

std::u32string_view script_of(char32_t c) {
  const auto after = std::ranges::upper_bound(kScriptRuns, c, {}, &ScriptRun::first);
  return after == kScriptRuns ? U"" : std::u32string_view(after[-1].name, 3);
}

}  // namespace pparc::text
