// Shared by the parser's bindings.
#pragma once

#include <bit>

#include "bindings/arrays.hpp"
#include "bindings/module.hpp"
#include "parser/features/hashed_corpus.hpp"

namespace pparc::parser {

// A two-dimensional array as one struct for each row.
template <class Row, class T>
std::span<const Row> rows(const Array<T>& array, const std::string& name, int64_t count = -1) {
  constexpr int64_t kColumns = sizeof(Row) / sizeof(T);
  check(array.ndim() == 2 && array.shape(1) == kColumns,
        name + " must have " + std::to_string(kColumns) + " columns");
  const auto all = values(array, name, count < 0 ? -1 : count * kColumns);
  return {reinterpret_cast<const Row*>(all.data()), all.size() / kColumns};
}

// Charts grow with the square of a sentence, and counts of words are kept in 16 bits.
constexpr int kMostWords = 10'000;

inline SentenceOffsets sentence_offsets(const Array<int32_t>& starts, int64_t words) {
  const SentenceOffsets sentences{offsets(starts, "starts", words)};
  for (int64_t s = 0; s < sentences.count(); ++s) {
    if (sentences.length(s) > kMostWords) refuse("a sentence is too long");
  }
  return sentences;
}

}  // namespace pparc::parser
