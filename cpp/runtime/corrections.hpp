// The PPs that a user has corrected, which a network remembers by hashes and then favours.
//
// A correction is found again in two ways. In the very sentence that was corrected, the hash of its
// words gives the PP's positions. In any other, the hash of a preposition, an object and a
// candidate head makes that candidate win. The three words are tried as written and as lemmas.
#pragma once

#include <functional>
#include <unordered_map>

#include "runtime/arrays.hpp"
#include "runtime/decoder/scores.hpp"

namespace pparc::runtime {

// The key of a sentence, or of a preposition, an object and a head. It ignores ASCII's capitals.
uint64_t correction_key(std::span<const std::string_view> words);

class Corrections {
 public:
  using LemmaAt = std::function<std::string(int position)>;

  Corrections(const NamedArrays& arrays, int n_supersenses);

  bool empty() const { return entries_.empty(); }

  // Gives the PPs their corrected heads, and adds any of this very sentence that the network has
  // missed. Each corrected PP is left with the `corrected_supersense` that it should have.
  void favour_heads(std::span<const InputWord> words, const LemmaAt& lemma_at, float threshold,
                    std::vector<PP>& pps) const;

  static void favour_supersenses(std::vector<PP>& pps);

 private:
  // The positions are zero under the key of three words. The supersense may be -1, for none.
  struct Entry {
    int32_t preposition, object, head, supersense;
  };

  void favour_by_words(std::span<const InputWord> words, const LemmaAt& lemma_at, PP& pp) const;
  const Entry* find(std::array<std::string_view, 3> words) const;

  std::unordered_multimap<uint64_t, Entry> entries_;
};

}  // namespace pparc::runtime
