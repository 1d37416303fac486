// Cuts words into an encoder's subwords, as the `tokenizers` library does when it is given each
// word alone, after a space. subword_tables.py makes the arrays.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>

#include "runtime/arrays.hpp"
#include "runtime/subwords/algorithms.hpp"
#include "runtime/subwords/characters.hpp"
#include "runtime/subwords/normaliser.hpp"

namespace pparc::runtime {

// A word keeps only its first subwords: the tail of a URL or a long number says nothing of syntax.
inline constexpr int kMostSubwords = 4, kCasings = 4;

struct WordSubwords {
  std::array<int32_t, kMostSubwords> ids;  // -1 after the first `count`
  int count;
  int casing;  // lower case or none, a capital first, all capitals, or a mixture
};

class SubwordTokenizer {
 public:
  // One thread's scratch memory.
  struct Workspace {
    subwords::Normaliser::Workspace normaliser;
    subwords::Scratch algorithm;
  };

  // Copies what it needs from the arrays whose names begin with "subwords.".
  explicit SubwordTokenizer(const NamedArrays& arrays);

  // Every id is below this.
  int size() const { return size_; }

  // The special subwords around a sentence.
  int32_t opening() const { return opening_; }
  int32_t closing() const { return closing_; }

  // The word may be any bytes. One that has no subword, such as a control character, gets the
  // closing one.
  WordSubwords cut(std::string_view word, Workspace& workspace) const;

 private:
  using Algorithm = std::variant<subwords::WordPiece, subwords::Unigram, subwords::BytePairs>;

  static Algorithm read_algorithm(const NamedArrays& arrays, int32_t size);

  int32_t size_, opening_, closing_;
  subwords::CharacterTable characters_;
  subwords::Normaliser normaliser_;
  Algorithm algorithm_;
};

}  // namespace pparc::runtime
