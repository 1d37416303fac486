#include <algorithm>
#include <bit>

#include "runtime/subwords/algorithms.hpp"

namespace pparc::runtime::subwords {
namespace {

constexpr size_t kMostMerges = 1 << 22;

size_t hash_of_pair(int32_t left, int32_t right) {
  return (uint64_t(left) << 22 ^ uint64_t(right)) * 0x9E3779B97F4A7C15 >> 40;
}

// The size of the first match of GPT-2's pattern:
// 's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
size_t first_token_size(std::string_view text, const CharacterTable& characters) {
  for (const std::string_view clitic : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(clitic)) return clitic.size();
  }
  constexpr int kKinds = kLetter | kNumber | kSpace;
  const size_t start = text.size() > 1 && text[0] == ' ';
  const int kind = characters.first(text.substr(start)).properties & kKinds;
  size_t last = start, end = start;
  while (end < text.size()) {
    const Character next = characters.first(text.substr(end));
    if ((next.properties & kKinds) != kind) break;
    last = end;
    end += next.size;
  }
  const bool leaves_last_space = kind == kSpace && end < text.size() && last > 0;
  return leaves_last_space ? last : end;
}

}  // namespace

BytePairs::BytePairs(const NamedArrays& arrays, int32_t size)
    : byte_ids_(arrays.integers("subwords.byte_ids", 256)),
      merges_(arrays.integers("subwords.merges")) {
  const size_t n_merges = merges_.size() / 3;
  NamedArrays::require(merges_.size() % 3 == 0 && n_merges <= kMostMerges, "subwords.merges",
                       "has the wrong size");
  const auto is_id = [&](int32_t id) { return 0 <= id && id < size; };
  NamedArrays::require(std::ranges::all_of(merges_, is_id), "subwords.merges",
                       "has a value that is not a subword");
  NamedArrays::require(
      std::ranges::all_of(byte_ids_, [&](int32_t id) { return id == -1 || is_id(id); }),
      "subwords.byte_ids", "has a value that is not a subword");
  slots_.assign(std::bit_ceil(2 * n_merges + 1), kNoRank);
  for (size_t rank = 0; rank < n_merges; ++rank) {
    const int32_t left = merges_[3 * rank], right = merges_[3 * rank + 1];
    const size_t slot = slot_of(left, right);
    const size_t probes = (slot - hash_of_pair(left, right)) & (slots_.size() - 1);
    if (probes > kMostProbes)
      NamedArrays::require(false, "subwords.merges", "has too many equal hashes");
    slots_[slot] = static_cast<int32_t>(rank);
  }
}

// The slot that holds the rank of this pair, or the empty one where it belongs.
size_t BytePairs::slot_of(int32_t left, int32_t right) const {
  for (size_t slot = hash_of_pair(left, right);; ++slot) {
    slot &= slots_.size() - 1;
    const int32_t rank = slots_[slot];
    if (rank == kNoRank || (merges_[3 * rank] == left && merges_[3 * rank + 1] == right))
      return slot;
  }
}

void BytePairs::cut(std::string_view text, const CharacterTable& characters, size_t enough,
                    Scratch& scratch) const {
  while (!text.empty() && scratch.ids.size() < enough) {
    const size_t size = first_token_size(text, characters);
    cut_token(text.substr(0, size), scratch);
    text.remove_prefix(size);
  }
}

void BytePairs::cut_token(std::string_view token, Scratch& scratch) const {
  auto &ids = scratch.ids, &ranks = scratch.ranks;
  const auto first = std::ssize(ids);
  for (const char byte : token) {
    if (const int32_t id = byte_ids_[static_cast<uint8_t>(byte)]; id >= 0) ids.push_back(id);
  }
  const auto rank_at = [&](ptrdiff_t pair) {
    return slots_[slot_of(ids[first + pair], ids[first + pair + 1])];
  };
  ranks.clear();
  while (first + std::ssize(ranks) + 1 < std::ssize(ids))
    ranks.push_back(rank_at(std::ssize(ranks)));
  while (!ranks.empty()) {
    const ptrdiff_t pair = std::ranges::min_element(ranks) - ranks.begin();
    if (ranks[pair] == kNoRank) break;
    ids[first + pair] = merges_[3 * ranks[pair] + 2];
    ids.erase(ids.begin() + first + pair + 1);
    ranks.erase(ranks.begin() + pair);
    if (pair > 0) ranks[pair - 1] = rank_at(pair - 1);
    if (pair < std::ssize(ranks)) ranks[pair] = rank_at(pair);
  }
}

}  // namespace pparc::runtime::subwords
