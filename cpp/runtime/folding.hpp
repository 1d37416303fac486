// Gives all spellings of a word one form, as pparc/base/folding.py does. A model carries the table
// with which it was trained, so its answers do not change with the version of Unicode.
#pragma once

#include <string>
#include <unordered_map>

#include "runtime/arrays.hpp"

namespace pparc::runtime {

class Folding {
 public:
  // The array is a list of strings in which one or two characters are followed by what replaces
  // them. A model without it looks words up as they are written.
  Folding(const NamedArrays& arrays, const std::string& name);

  // Any bytes will do. The result is `word` itself, or a view of `scratch`.
  std::string_view operator()(std::string_view word, std::string& scratch) const;

 private:
  bool compose(std::u32string& text, char32_t next) const;

  std::unordered_map<char32_t, std::u32string> replacements_;
  std::unordered_map<uint64_t, char32_t> compositions_;
};

}  // namespace pparc::runtime
