// A search that may fail has a length limit, so that tokenising takes linear time.
#include "text/addresses.hpp"

#include "text/lexicon.hpp"

namespace pparc::text {
namespace {

constexpr int kLongestScheme = 12, kLongestUrl = 2000, kLongestBracket = 99;
constexpr int kMostFolders = 8, kLongestExtension = 5, kLongestSitePath = 500;

bool is_slash(char32_t c) { return c == '/' || c == '\\'; }
bool fits_url(char32_t c) { return is(c, kVisible) && !is_any(c, U"<>\"()"); }

int skip_name(Text chunk, int at) { return chunk.skip(at, kWordCharacter, U".-", kLongestName); }

int skip_url_characters(Text chunk, int at, int most) {
  for (; most > 0 && fits_url(chunk[at]); --most) ++at;
  return at;
}

int url(Text chunk, int at) {
  const int scheme_end = chunk.skip(at, kLetter | kDigit, U"+", kLongestScheme);
  const bool has_scheme =
      is(chunk[at], kLetter) && scheme_end - at >= 2 && chunk.has_at(scheme_end, U"://");
  const int start = has_scheme                     ? scheme_end + 3
                    : chunk.has_at(at, U"www.")    ? at + 4
                    : chunk.has_at(at, U"mailto:") ? at + 7
                                                   : 0;
  if (!start) return 0;
  int end = chunk[start - 1] == '/' ? start : 0;
  for (int next = start, steps = 0; steps < kLongestUrl; ++next, ++steps) {
    if (chunk[next] == '(') {
      next = skip_url_characters(chunk, next + 1, kLongestBracket);
      if (chunk[next] != ')') break;
    } else if (!fits_url(chunk[next])) {
      break;
    }
    if (is_word_character(chunk[next]) || is_any(chunk[next], U"/=)")) end = next + 1;
  }
  return end;
}

int email(Text chunk, int at) {
  const int sign = chunk.skip(at, kWordCharacter, U".+-", kLongestName);
  if (!is_word_character(chunk[at]) || chunk[sign] != '@') return 0;
  const int end = chunk.skip(sign + 1, kWordCharacter, U"-");
  return end > sign + 1 ? skip_dotted_parts(chunk, end, U"-") : 0;
}

// The start of the next name in a path, or else 0.
int folder_end(Text chunk, int at) {
  const int end = skip_name(chunk, at);
  return end > at && is_slash(chunk[end]) ? end + 1 : 0;
}

// A path may start with a drive, "~", "." or "..".
int rooted_path(Text chunk, int at) {
  const int slash = chunk[at] == '~' ? at + 1 : chunk.skip(at, 0, U".", 2);
  const bool has_drive = is(chunk[at], kLetter) && chunk.has_at(at + 1, U":\\");
  if (is_word_character(chunk[at - 1]) || !(has_drive || chunk[slash] == '/')) return 0;
  int name = folder_end(chunk, has_drive ? at + 3 : slash + 1);
  if (!name) return 0;
  while (const int next = folder_end(chunk, name)) name = next;
  int end = skip_name(chunk, name);
  while (end > name && !is_word_character(chunk[end - 1])) --end;
  return end;
}

}  // namespace

int skip_dotted_parts(Text chunk, int at, std::u32string_view also) {
  while (chunk[at] == '.' && (is_word_character(chunk[at + 1]) || is_any(chunk[at + 1], also))) {
    at = chunk.skip(at + 1, kWordCharacter, also);
  }
  return at;
}

int marked_address(Text chunk, int at) {
  for (const auto rule : {url, email, rooted_path}) {
    if (const int end = rule(chunk, at)) return end;
  }
  return 0;
}

int file_or_site(Text chunk, int at) {
  int extension_end = 0;
  for (int folders = 0; folders <= kMostFolders; ++folders) {
    for (int dot = at + 1, last = skip_name(chunk, at); dot < last && is_word_character(chunk[at]);
         ++dot) {
      if (chunk[dot] != '.') continue;
      const Span part{dot + 1, chunk.skip(dot + 1, kWordCharacter, {}, kLongestExtension)};
      if (classes_of(chunk[part]) & kExtension) extension_end = part.end;
    }
    if (!(at = folder_end(chunk, at))) break;
  }
  if (!extension_end) return 0;
  const int host_end = skip_dotted_parts(chunk, extension_end);
  if (chunk[host_end] != '/') return host_end;
  int end = skip_url_characters(chunk, host_end + 1, kLongestSitePath);
  while (end > host_end + 1 && !is_word_character(chunk[end - 1]) && !is_any(chunk[end - 1], U"/="))
    --end;
  return end > host_end + 1 ? end : host_end;
}

}  // namespace pparc::text
