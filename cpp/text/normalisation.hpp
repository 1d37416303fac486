// Undoing what typesetting and the web do to words, while keeping the way back to the original.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/characters.hpp"

namespace pparc::text {

// No language stacks more combining marks than this (UAX #15), and NFC sorts them in quadratic
// time.
constexpr int kMostMarks = 30;

// A text with entities decoded, broken words joined, ligatures spelt out and invisible characters
// dropped. Its only spaces are the plain one, the tab, "\n" and "\r\n".
class NormalisedText {
 public:
  // What becomes of a hyphen at the end of a line.
  enum class Hyphens { kLeave, kJoin, kJoinEnglish };

  // Each span of `skipped`, which is in order, becomes a blank line.
  NormalisedText(Text original, std::span<const Span> skipped, Hyphens hyphens);

  Text text() const { return Text(text_); }

  // Where a stretch that is not empty came from. What was dropped at its ends is left outside.
  Span to_original(Span span) const {
    return {origins_[span.start].start, origins_[span.end - 1].end};
  }
  Span from_original(Span span) const;

 private:
  void add(char32_t character, Span origin);
  void add_mended(char32_t character, Span origin);

  // Each of these handles what starts at `at` and returns its end, or else returns `at`.
  int add_entity(Text original, int at);
  int add_line_end_hyphen(Text original, int at, Hyphens hyphens);

  std::u32string text_;
  std::vector<Span> origins_;  // of each character
};

}  // namespace pparc::text
