// Tables from strings to numbers, which keep only a 32-bit hash of each string.
#pragma once

#include <vector>

#include "text/characters.hpp"

namespace pparc::text {

// The polynomial hash of a string. `a + b` is that of the two strings joined, so a feature such as
// "3 " + left + " " + right costs a few multiplications, and is never spelt out.
class Key {
 public:
  constexpr Key() = default;
  constexpr explicit Key(char32_t c) : sum_(c), power_(kBase) {}
  explicit Key(std::u32string_view text) {
    for (const char32_t c : text) *this = *this + Key(c);
  }
  template <size_t kSize>
  constexpr Key(const char (&literal)[kSize]) {
    for (size_t i = 0; i + 1 < kSize; ++i) *this = *this + Key(static_cast<char32_t>(literal[i]));
  }

  friend constexpr Key operator+(Key left, Key right) {
    left.sum_ = left.sum_ * right.power_ + right.sum_;
    left.power_ *= right.power_;
    return left;
  }
  bool operator==(const Key&) const = default;

  // It is never 0.
  constexpr uint32_t hash() const {
    const auto mixed = static_cast<uint32_t>((sum_ ^ sum_ >> 32) * 0xd6e8feb86659fd93u >> 32);
    return mixed + !mixed;
  }

 private:
  static constexpr uint64_t kBase = 0x9e3779b97f4a7c15u;

  uint64_t sum_ = 0, power_ = 1;
};

// A number as one character, which is its digit if it has only one.
constexpr Key digit(int number) { return Key(static_cast<char32_t>('0' + number)); }
constexpr Key truth(bool value) { return value ? Key("True") : Key("False"); }

// A cuckoo table (Pagh and Rodler, 2004). Each hash has two possible slots, so a search needs no
// branch, and many searches can wait for memory at once.
class HashedTable {
 public:
  struct Entry {
    uint32_t hash = 0;
    int32_t value = 0;
  };

  explicit HashedTable(size_t expected_size = 0);

  // 0 if it is absent.
  int32_t operator[](uint32_t hash) const {
    const Entry first = slots_[first_slot(hash)], second = slots_[second_slot(hash)];
    return (first.value & -(first.hash == hash)) | (second.value & -(second.hash == hash));
  }
  int32_t operator[](Key key) const { return (*this)[key.hash()]; }

  void set(uint32_t hash, int32_t value);

  // Those whose value is not 0, in the order of their hashes.
  std::vector<Entry> entries() const;

 private:
  size_t first_slot(uint32_t hash) const { return uint64_t{hash} * slots_.size() >> 32; }
  size_t second_slot(uint32_t hash) const { return first_slot(hash * 0x9e3779b1u); }

  std::vector<Entry> slots_;
};

}  // namespace pparc::text
