// The tokeniser for callers that hold UTF-8.
#pragma once

#include <string>
#include <vector>

#include "text/characters.hpp"

namespace pparc::text {

// Throws `std::invalid_argument` if it is not UTF-8.
std::u32string decode_utf8(std::string_view bytes);

// The words that a model should read, with their offsets in code points.
struct Utf8Sentence {
  std::vector<std::string> words;
  std::vector<Span> spans;
};

// English plain text, best given in NFC. Throws `std::invalid_argument` if it is not UTF-8, or is
// longer than 512 MiB.
std::vector<Utf8Sentence> tokenize_utf8(std::string_view text);

}  // namespace pparc::text
