#include "text/learnt/hashed_table.hpp"

namespace pparc::text {

// A cuckoo table works only while it is less than half full.
HashedTable::HashedTable(size_t expected_size) : slots_(expected_size * 5 / 2 + 16) {}

void HashedTable::set(uint32_t hash, int32_t value) {
  for (const size_t slot : {first_slot(hash), second_slot(hash)}) {
    if (slots_[slot].hash == hash) {
      slots_[slot].value = value;
      return;
    }
  }
  constexpr int kMostMoves = 200;
  Entry homeless{hash, value};
  size_t slot = first_slot(hash);
  for (int moves = 0; moves < kMostMoves; ++moves) {
    std::swap(homeless, slots_[slot]);
    if (!homeless.hash) return;
    slot = first_slot(homeless.hash) + second_slot(homeless.hash) - slot;
  }
  HashedTable larger(slots_.size() * 2 / 3);
  larger.set(homeless.hash, homeless.value);
  for (const Entry entry : slots_) {
    if (entry.value) larger.set(entry.hash, entry.value);
  }
  *this = std::move(larger);
}

std::vector<HashedTable::Entry> HashedTable::entries() const {
  std::vector<Entry> found = slots_;
  std::erase_if(found, [](Entry entry) { return !entry.value; });
  std::ranges::sort(found, {}, &Entry::hash);
  return found;
}

}  // namespace pparc::text
