#include "runtime/subwords/string_table.hpp"

#include <algorithm>
#include <bit>

namespace pparc::runtime::subwords {
namespace {

constexpr size_t kLongestString = 1000;

}  // namespace

StringTable::StringTable(const NamedArrays& arrays, const std::string& name) {
  {
    const std::vector<std::string_view> strings = arrays.strings(name);
    NamedArrays::require(strings.size() < kNumberBits, name, "has too many strings");
    starts_.reserve(strings.size() + 1);
    for (const std::string_view string : strings) {
      longest_ = std::max(longest_, string.size());
      starts_.push_back(starts_.back() + static_cast<uint32_t>(string.size()));
    }
    NamedArrays::require(longest_ <= kLongestString, name, "has a string that is too long");
    text_.reserve(starts_.back());
    for (const std::string_view string : strings) text_ += string;
  }
  slots_.resize(std::bit_ceil(2 * starts_.size()));  // At least half of them stay empty.
  shift_ = 64 - std::countr_zero(slots_.size());
  for (int32_t number = 0; number < size(); ++number) {
    const uint64_t hash = hash_of((*this)[number]);
    const size_t slot = slot_of((*this)[number], hash);
    const size_t probes = (slot - (hash >> shift_)) & (slots_.size() - 1);
    if (probes > kMostProbes) NamedArrays::require(false, name, "has too many equal hashes");
    slots_[slot] = tag_of(hash) | (number + 1);
  }
}

}  // namespace pparc::runtime::subwords
