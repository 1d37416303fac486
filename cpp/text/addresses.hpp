// URLs, e-mail addresses, paths and file names, each of which is one token in every language.
#pragma once

#include "text/characters.hpp"

namespace pparc::text {

constexpr int kLongestName = 64;

inline bool is_word_character(char32_t c) { return is(c, kWordCharacter); }

// Past any number of ".word".
int skip_dotted_parts(Text chunk, int at, std::u32string_view also = {});

// These two take a run of visible characters. They return the end of what starts at `at`, or 0.

// An address that its punctuation gives away: "http://a.b", "jo@a.b" or "/usr/bin".
int marked_address(Text chunk, int at);

// An address that only its extension gives away: "notes.txt", "docs/a-b.md" or "example.org/about".
int file_or_site(Text chunk, int at);

}  // namespace pparc::text
