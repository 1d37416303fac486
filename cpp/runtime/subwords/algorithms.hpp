// The three ways to cut normalised text. Each splits it into tokens as its encoders do, and appends
// the subwords of one token after another to `Scratch::ids`, until it has `enough` of them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/subwords/characters.hpp"
#include "runtime/subwords/string_table.hpp"

namespace pparc::runtime::subwords {

struct Scratch {
  // The best way to cut a token up to some byte: its score, and its last subword.
  struct Path {
    double score;
    int32_t start, id;
  };

  std::vector<int32_t> ids, ranks;
  std::vector<Path> paths;
  std::string token;
};

// BERT's: the longest subword that fits, from left to right (Wu et al., 2016).
class WordPiece {
 public:
  WordPiece(const NamedArrays& arrays, int32_t size);
  void cut(std::string_view text, const CharacterTable& characters, size_t enough,
           Scratch& scratch) const;

 private:
  bool cut_token(std::string_view token, Scratch& scratch) const;

  StringTable vocabulary_;
  int32_t unknown_, longest_token_;
};

// XLM-RoBERTa's and CamemBERT's: the subwords whose scores have the highest sum (Kudo, 2018).
class Unigram {
 public:
  Unigram(const NamedArrays& arrays, int32_t size);
  void cut(std::string_view text, const CharacterTable& characters, size_t enough,
           Scratch& scratch) const;

 private:
  void cut_token(const CharacterTable& characters, Scratch& scratch) const;

  StringTable vocabulary_;
  std::vector<double> scores_;
  double unknown_score_;
  int32_t unknown_;
  bool splits_at_whitespace_;
};

// RoBERTa's: bytes, merged in pairs in the order that was learnt (Radford et al., 2019).
class BytePairs {
 public:
  BytePairs(const NamedArrays& arrays, int32_t size);
  void cut(std::string_view text, const CharacterTable& characters, size_t enough,
           Scratch& scratch) const;

 private:
  static constexpr int32_t kNoRank = INT32_MAX;

  size_t slot_of(int32_t left, int32_t right) const;
  void cut_token(std::string_view token, Scratch& scratch) const;

  std::vector<int32_t> byte_ids_;  // -1 for a byte that is left out
  std::vector<int32_t> merges_;    // for each rank: the left, the right and the merged subword
  std::vector<int32_t> slots_;     // a hash table of ranks
};

// The one value of an array, which must be the id of a subword.
inline int32_t read_id(const NamedArrays& arrays, const std::string& name, int32_t size) {
  const int32_t id = arrays.integers(name, 1)[0];
  NamedArrays::require(0 <= id && id < size, name, "is not a subword");
  return id;
}

inline StringTable read_vocabulary(const NamedArrays& arrays, int32_t size) {
  StringTable vocabulary(arrays, "subwords.vocabulary");
  NamedArrays::require(vocabulary.size() == size, "subwords.vocabulary", "has the wrong size");
  return vocabulary;
}

}  // namespace pparc::runtime::subwords
