// Searches that may fail are bounded, to keep time linear.
#include "text/addresses.hpp"

#include "text/lexicon.hpp"

namespace pparc::text {
namespace {

bool is_slash(char32_t c) { return c == '/' || c == '\\'; }
bool fits_url(char32_t c) { return is(c, kVisible) && !is_any(c, U"<>\"()"); }

int skip_name(Text chunk, int at) { return chunk.skip(at, kWordCharacter, U".-", kLongestName); }

int skip_url_characters(Text chunk, int at, int most) {
  for (; most > 0 && fits_url(chunk[at]); --most) ++at;
  return at;
}

int url(Text chunk, int at) {
  const int scheme = chunk.skip(at, kLetter, {}, 8);
  const int start = scheme - at >= 2 && chunk.has_at(scheme, U"://") ? scheme + 3
                    : chunk.has_at(at, U"www.")                      ? at + 4
                    : chunk.has_at(at, U"mailto:")                   ? at + 7
                                                                     : 0;
  if (!start) return 0;
  int end = chunk[start - 1] == '/' ? start : 0;
  for (int next = start, steps = 0; steps < 2000; ++next, ++steps) {
    if (chunk[next] == '(') {
      next = skip_url_characters(chunk, next + 1, 99);
      if (chunk[next] != ')') break;
    } else if (!fits_url(chunk[next])) {
      break;
    }
    if (is_word(chunk[next]) || is_any(chunk[next], U"/=)")) end = next + 1;
  }
  return end;
}

int email(Text chunk, int at) {
  const int sign = chunk.skip(at, kWordCharacter, U".+-", kLongestName);
  if (!is_word(chunk[at]) || chunk[sign] != '@') return 0;
  const int end = chunk.skip(sign + 1, kWordCharacter, U"-");
  return end > sign + 1 ? skip_dotted_parts(chunk, end, U"-") : 0;
}

// The start of the next name in a path, or else 0.
int skip_folder(Text chunk, int at) {
  const int end = skip_name(chunk, at);
  return end > at && is_slash(chunk[end]) ? end + 1 : 0;
}

int rooted_path(Text chunk, int at) {
  const int slash = chunk[at] == '~' ? at + 1 : chunk.skip(at, 0, U".", 2);
  const bool has_drive = is(chunk[at], kLetter) && chunk.has_at(at + 1, U":\\");
  if (is_word(chunk[at - 1]) || !(has_drive || chunk[slash] == '/')) return 0;
  int name = skip_folder(chunk, has_drive ? at + 3 : slash + 1);
  if (!name) return 0;
  while (const int next = skip_folder(chunk, name)) name = next;
  int end = skip_name(chunk, name);
  while (end > name && !is_word(chunk[end - 1])) --end;
  return end;
}

}  // namespace

int skip_dotted_parts(Text chunk, int at, std::u32string_view also) {
  while (chunk[at] == '.' && (is_word(chunk[at + 1]) || is_any(chunk[at + 1], also))) {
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
  int extension = 0;
  for (int folders = 0; folders <= 8; ++folders) {
    for (int dot = at + 1, last = skip_name(chunk, at); dot < last && is_word(chunk[at]); ++dot) {
      if (chunk[dot] != '.') continue;
      const Span part{dot + 1, chunk.skip(dot + 1, kWordCharacter, {}, 5)};
      if (classes_of(chunk[part]) & kExtension) extension = part.end;
    }
    if (!(at = skip_folder(chunk, at))) break;
  }
  if (!extension) return 0;
  const int host = skip_dotted_parts(chunk, extension);
  if (chunk[host] != '/') return host;
  int end = skip_url_characters(chunk, host + 1, 500);
  while (end > host + 1 && !is_word(chunk[end - 1]) && !is_any(chunk[end - 1], U"/=")) --end;
  return end > host + 1 ? end : host;
}

}  // namespace pparc::text
