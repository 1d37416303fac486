#include "runtime/encoders/embedding.hpp"

#include <algorithm>
#include <bit>

#include "runtime/hash.hpp"

namespace pparc::runtime {

Embedding::Embedding(const NamedArrays& arrays, int n_tags, int n_fine_tags)
    : speller_(arrays),
      keys_(arrays.strings("keys")),
      slots_(std::bit_ceil(2 * keys_.size() + 1)),
      lexicon_(arrays.matrix("lexicon", static_cast<int>(keys_.size()))),
      spellings_(arrays.matrix("spellings", NamedArrays::kAny, width())),
      tags_(arrays.matrix("given_tags", n_tags, width())),
      fine_tags_(arrays.matrix("given_fine_tags", n_fine_tags, width())) {
  NamedArrays::require(lexicon_.rows > 0, "lexicon", "is empty");
  NamedArrays::require(spellings_.rows > 0, "spellings", "is empty");
  for (int32_t row = 1; row < lexicon_.rows; ++row) slots_[slot_of(keys_[row])] = row;
}

size_t Embedding::slot_of(std::string_view key) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = hash_bytes(key) & mask;
  while (slots_[slot] != 0 && keys_[slots_[slot]] != key) slot = (slot + 1) & mask;
  return slot;
}

void Embedding::write(const InputWord& word, Spelling& scratch, float* to) const {
  speller_.spell(word.form, scratch);
  std::fill_n(to, width(), 0.f);
  lexicon_.add_row(slots_[slot_of(scratch.key)], to);
  for (const uint32_t hash : scratch.hashes) spellings_.add_row(hash % spellings_.rows, to);
  if (word.tag_number >= 0) tags_.add_row(word.tag_number, to);
  if (word.fine_tag_number >= 0) fine_tags_.add_row(word.fine_tag_number, to);
}

}  // namespace pparc::runtime
