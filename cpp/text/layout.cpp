#include "text/layout.hpp"

#include "text/lexicon.hpp"

namespace pparc::text {
namespace {

constexpr int kWrappedLine = 50;  // characters; a shorter line was ended on purpose

enum class Kind { kProse, kHeading, kBullet, kNumber };

struct Leader {
  Kind kind = Kind::kProse;
  int size = 0;
};

// The length of the "> >" that opens a line of quoted mail.
int quoting(Text line) {
  if (line[0] != '>') return 0;
  int end = line.skip(0, 0, U"> ", 21);
  while (end > 0 && !(line[end - 1] == '>' && is(line[end], kSpace))) --end;
  return end;
}

// "-----", "* * *", "|---|", or a code fence that was never closed.
bool is_rule(Text line) {
  if (line.has_at(0, U"```") || line.has_at(0, U"~~~")) {
    if (line.skip(3, kWordCharacter, U"+-") == line.size()) return true;
  }
  if (line[0] == '|') return line.size() > 1 && line.skip(1, 0, U"-:| ") == line.size();
  const char32_t stroke[] = {line[0], ' '};
  return is_any(line[0], U"-=*_~") && line.skip(0, 0, {stroke, 2}) == line.size() &&
         std::ranges::count(line, line[0]) >= 3;
}

// The length of "1.", "2.3)", "(iv)" or "b.", or else 0.
int item_number(Text line) {
  const auto is_letter = [&](int at) { return 'a' <= line[at] && line[at] <= 'z'; };
  if (line[0] == '(') {
    const int end =
        std::max({line.skip(1, kDigit, {}, 2), line.skip(1, 0, U"ivx", 4), 1 + is_letter(1)});
    return end > 1 && line[end] == ')' ? end + 1 : 0;
  }
  int end = line.skip(0, kDigit, {}, 2);
  for (int level = 0; end && level < 3 && line[end] == '.' && is(line[end + 1], kDigit); ++level) {
    end = line.skip(end + 1, kDigit, {}, 2);
  }
  if (!end) end = is_letter(0);
  return end && is_any(line[end], U".)") ? end + 1 : 0;
}

Leader find_leader(Text line, bool is_english) {
  const char32_t first = line[0];
  if ((0x25a0 <= first && first <= 0x25ff) ||
      is_any(first, U"•‣⁃∙→⇒★☆☐☑☒✅✓✔✗✘❌❖➔➡➢➤🔸🔹👉\uf0a7\uf0b7")) {
    return {Kind::kBullet, 1 + (line[1] == 0xfe0f)};
  }
  Leader leader{Kind::kNumber, item_number(line)};
  if (first == '#' || first == '|') {
    leader = {Kind::kHeading, line.skip(1, 0, first == '#' ? U"#" : U"", 5)};
  } else if (is_any(first, U"-*+–—·")) {
    const bool has_box = line.has_at(1, U" [ ] ") || line.has_at(1, U" [x] ");
    leader = {Kind::kBullet, has_box ? 5 : 1};
  } else if (is_english && first == 'o' && !leader.size && is(line[line.skip(1, kSpace)], kUpper)) {
    leader = {Kind::kBullet, 1};
  }
  return leader.size && is_any(line[leader.size], U" \t") ? leader : Leader{};
}

bool is_unfinished(Text line, bool is_english) {
  const Text word = line[{line.skip_back(line.size(), kWordCharacter), line.size()}];
  return line.back() == ',' ||
         (is_english && is(word[0], kLower) && classes_of(word) & kUnfinished);
}

}  // namespace

std::vector<Block> find_blocks(Text text, const LayoutOptions& options) {
  std::vector<Block> blocks;
  Text previous;                // the line before
  Kind current = Kind::kProse;  // of the last block
  for (int first = 0, last; first < text.size(); first = last + 1) {
    last = static_cast<int>(std::find(text.begin() + first, text.end(), '\n') - text.begin());
    const Text whole = text[{first, last}];
    const int start = first + whole.skip(0, kSpace);
    const Text line = text[{start, std::max(start, first + whole.skip_back(whole.size(), kSpace))}];
    if (!line.size()) {
      previous = line;
      continue;
    }

    const int quoted = first || !options.is_continued ? quoting(line) : 0;
    const int indent = line.skip(quoted, kSpace);
    const Text rest = line[{indent, line.size()}];
    Leader leader;
    if (first || !options.is_continued) {
      const bool stands_alone = !rest.size() || is_rule(rest);
      leader = stands_alone ? Leader{Kind::kHeading} : find_leader(rest, options.is_english);
    }
    // In wrapped prose, a line may well begin with the "14." of a date.
    if (leader.kind == Kind::kNumber && current == Kind::kProse && !rest.has_at(0, U"1.") &&
        previous.size() > kWrappedLine / 2 && is(previous.back(), kLetter)) {
      leader = {};
    }

    const bool leaves_list = current != Kind::kProse && is(text[first], kUpper) &&
                             previous.size() < kWrappedLine &&
                             !is_unfinished(previous, options.is_english);
    if (!previous.size() || options.one_per_line || leader.kind != Kind::kProse ||
        current == Kind::kHeading || leaves_list) {
      blocks.push_back({{start, start}, {}});
      current = leader.kind;
    }
    Block& block = blocks.back();
    block.span.end = start + line.size();
    if (quoted) block.leaders.push_back({start, start + quoted});
    if (leader.size) block.leaders.push_back({start + indent, start + indent + leader.size});
    previous = line;
  }
  return blocks;
}

}  // namespace pparc::text
