#include "text/lexicon.hpp"

#include <vector>

#include "text/utf8.hpp"

namespace pparc::text {
namespace {

constexpr unsigned char kWordLists[] = {
#include "word_lists.inc"
};

// In the order of `LexiconClass`.
constexpr std::u32string_view kHeadings[] = {
    U"[English]", U"[Opener]",    U"[Name]",    U"[Abbreviation]", U"[Title]",     U"[Connective]",
    U"[Unit]",    U"[Numbering]", U"[Closing]", U"[Time]",         U"[Label]",     U"[Unfinished]",
    U"[Speech]",  U"[Exclaimed]", U"[Prefix]",  U"[Measure]",      U"[Extension]", U"[Clause]"};

// Words belong to the heading above them, and "#" starts a comment.
std::vector<uint64_t> word_class_rows() {
  const std::u32string characters =
      decode_utf8({reinterpret_cast<const char*>(kWordLists), sizeof kWordLists});
  const Text lists(characters);
  std::vector<uint64_t> rows;
  uint32_t heading = kEnglish;
  for (int start = 0, end = 0; (start = lists.skip(end, kSpace)) < lists.size();) {
    end = lists.skip(start, kVisible, lists[start] == '#' ? U" \t" : U"");
    const Text word = lists[{start, end}];
    if (word[0] == '[') {
      heading = 1u << (std::ranges::find(kHeadings, word.view()) - kHeadings);
    } else if (word[0] != '#') {
      rows.push_back(Table::hash(word) | heading);
    }
  }
  // Of a word's rows, the first is found, and so it gathers the classes of the others.
  std::ranges::sort(rows);
  for (size_t i = rows.size() - 1; i > 0; --i) {
    if ((rows[i] ^ rows[i - 1]) <= Table::kValueBits) rows[i - 1] |= rows[i];
  }
  return rows;
}

}  // namespace

#include "text/tables/unicode.inc"

uint32_t classes_of(Text word) {
  static const std::vector<uint64_t> rows = word_class_rows();
  return Table{rows}.find(word, true);
}

}  // namespace pparc::text
