// How lines divide plain text: blank lines, headings, list items and quoted mail.
#pragma once

#include <vector>

#include "text/characters.hpp"

namespace pparc::text {

// A paragraph, heading or list item. No sentence runs from one into the next.
struct Block {
  Span span;
  std::vector<Span> leaders;  // bullets, numbers, and the marks of headings and quoted mail
};

struct LayoutOptions {
  bool is_english = true;
  bool one_per_line = false;  // Each line is exactly one sentence.
  bool is_continued = false;  // The first line began before this text did.
};

std::vector<Block> find_blocks(Text text, const LayoutOptions& options);

}  // namespace pparc::text
