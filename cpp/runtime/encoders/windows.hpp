// A transformer's input: sentences as subwords, in windows that are short enough for it to read.
// Training uses this too, so the two cannot disagree.
#pragma once

#include "runtime/decoder/scores.hpp"
#include "runtime/subwords/subword_tokenizer.hpp"

namespace pparc::runtime {

// Windows laid end to end, with no padding. Each begins and ends with a special subword.
class Windows {
 public:
  static constexpr int kShortestWindow = 16;

  // No window gets more than `longest` subwords.
  Windows(const SubwordTokenizer& tokenizer, int longest)
      : tokenizer_(tokenizer), longest_(longest) {}

  void clear();

  // Adds one window for the sentence or, if it does not fit, several that overlap by half.
  void add(std::span<const InputWord> sentence);

  std::vector<int32_t> subwords, casings;  // The casing is that of the subword's whole word.
  std::vector<int32_t> starts{0};          // of each window, and then the end of the last
  std::vector<int32_t> firsts;             // for each word, the subword whose state is its own
  // For each subword, the number of its word among those of all the windows. A special subword
  // counts as a word.
  std::vector<int32_t> words;

 private:
  // Reads the words from `start` to `end`, and gives states to those from `first` to `last`.
  void add_window(int start, int end, int first, int last);

  const SubwordTokenizer& tokenizer_;
  int longest_;
  SubwordTokenizer::Workspace workspace_;
  std::vector<WordSubwords> cut_;
};

}  // namespace pparc::runtime
