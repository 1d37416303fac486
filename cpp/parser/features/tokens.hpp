// The values that features are made of: atoms, which describe a word, and links, which describe
// how two words stand to each other.
#pragma once

#include <array>
#include <vector>

#include "parser/decoding/graph.hpp"
#include "parser/features/hashed_corpus.hpp"

namespace pparc::parser {

// clang-format off
enum Atom : uint8_t {
  Nothing,
  Word, Lemma, Shape, Suffix, Cluster, FineCluster, Tag, Fine, Morphology, Function,
  PreviousWord, PreviousTag, PreviousFine, SecondPreviousTag,
  NextWord, NextTag, NextFine, SecondNextTag,
  // These describe a word's place in a tree, and are set by `Tokens::describe`.
  Marker,          // its outermost dependent that is a marker, such as "of", "that" or "to"
  FirstTag, LastTag, FirstWord,  // its outermost dependents on the left and the right
  DependentTags,   // the set of its dependents' tags, with their sides
  HeadTag, InnerTag, OuterTag,  // its head, and its siblings towards and away from the head
  // These are from a stacked model: the word's tag and relation, and the relation of its head there.
  OpinionTag, OpinionRelation, OpinionAbove,
  kAtoms
};

enum Link : uint8_t {
  Plain,
  Direction,
  Distance,
  Gap,        // how many verbs, punctuation marks and conjunctions lie between
  SameTags,     // how many words between have the head's tag, and the dependent's
  Nominals,    // how many markers and nouns lie between
  Agreement,
  Extra,      // whatever the part at hand adds
  kLinks
};
// clang-format on

// Small numbers, so that features which differ only in their link share a cache line.
// All but `Plain` include the direction.
using Links = std::array<Hash, kLinks>;

// 0 to 7, finer for small distances.
inline int distance_bin(int from, int to) {
  constexpr uint8_t kBins[] = {0, 0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 7};
  return kBins[std::min(from < to ? to - from : from - to, 21)];
}

// One sentence. Position 0 is the root, and n + 1 stands for no word.
class Tokens {
 public:
  static constexpr size_t kMostTags = 24;  // any further ones in a sentence count as the last
  using Atoms = std::array<Hash, kAtoms>;
  using TagList = std::array<Hash, kMostTags>;

  void assign(const HashedCorpus& corpus, int64_t sentence);

  // Sets the atoms that depend on a tree, or on heads that are only guesses.
  void describe(const Heads& heads);

  int words() const { return static_cast<int>(analyses_.size()); }
  const Atoms& operator[](int position) const { return atoms_[position]; }

  Links links(int head, int dependent) const;
  Hash agreement(int first, int second) const;

  // The other two methods need opinions.
  bool has_opinions() const { return !opinions_.empty(); }
  const Opinion& opinion(int word) const { return opinions_[word - 1]; }
  Hash kinship(int head, int dependent) const;

  // `base` plus a small number, for each tag that occurs between the two positions.
  std::span<const Hash> tags_between(int first, int second, Hash base, TagList& list) const {
    const auto [left, right] = std::minmax(first, second);
    const PrefixCounts &low = counts_[left], &high = counts_[right - 1];
    size_t count = 0;
    for (size_t tag = 0; tag < tags_.size(); ++tag) {
      list[count] = base + tags_[tag] % 512;
      count += high.tags[tag] != low.tags[tag];
    }
    return std::span(list).first(count);
  }

 private:
  // Of the words up to and including a position.
  struct PrefixCounts {
    std::array<uint16_t, kMostTags + 1> tags;  // the root has the last to itself
    std::array<uint16_t, kKinds> kinds;
  };

  std::span<const Analysis> analyses_;
  std::span<const Opinion> opinions_;
  std::vector<Atoms> atoms_;
  std::vector<Hash> tags_;
  std::vector<uint8_t> tag_index_;
  std::vector<PrefixCounts> counts_;
  Dependents dependents_;
};

}  // namespace pparc::parser
