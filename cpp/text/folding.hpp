// One spelling for the ways in which a word may be typed, so that it can be looked up.
#pragma once

#include <string>

#include "text/characters.hpp"

namespace pparc::text {

enum class Folding {
  kCase,      // lower case, composed accents, and "'" for "’"
  kSpelling,  // also no vowel points in Arabic or Hebrew, and one form of each quotation mark
};

std::u32string folded(Text text, Folding folding);

char32_t upper_case(char32_t c);

// Whether NFC leaves the character as it is, whatever comes before it.
bool is_stable_in_nfc(char32_t c);

// The first three letters of a letter's or a digit's name in Unicode, such as "LAT" or "HIR".
std::u32string_view script_of(char32_t c);

}  // namespace pparc::text
