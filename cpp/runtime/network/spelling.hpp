// What the network sees of a word: its key in the lexicon, and hashes of its shape and its ends.
// Training uses this too, so the two cannot disagree.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace pparc::runtime {

inline constexpr int kSpellingFeatures = 6;

struct Spelling {
  std::string key;  // in lower case, with straight quotes, and 0 for each digit
  std::array<uint32_t, kSpellingFeatures> hashes;
};

// FNV-1a.
inline uint32_t hash_bytes(std::string_view bytes, uint32_t seed = 0) {
  uint32_t hash = 2166136261u + seed;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 16777619u;
  return hash;
}

class Speller {
 public:
  // Pairs of a capital outside ASCII and its small letter. A model carries its own, so its answers
  // do not change with the version of Unicode.
  explicit Speller(std::span<const int32_t> lower_case);

  // Any bytes will do. Of a very long word, only the start is read.
  void spell(std::string_view word, Spelling& to) const;

 private:
  std::unordered_map<char32_t, char32_t> lower_case_;
};

}  // namespace pparc::runtime
