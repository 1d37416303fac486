// Turns a word into the text that is cut into subwords.
#pragma once

#include <string>
#include <string_view>

#include "runtime/subwords/characters.hpp"
#include "runtime/subwords/string_table.hpp"

namespace pparc::runtime::subwords {

class Normaliser {
 public:
  struct Workspace {
    std::string plain, normalised;
  };

  explicit Normaliser(const NamedArrays& arrays);

  // A space and the word's first characters, without vowel points, and normalised. The result
  // lies in the workspace.
  std::string_view normalise(std::string_view word, const CharacterTable& characters,
                             Workspace& workspace) const;

 private:
  bool append_replacement(std::string_view text, std::string& to) const;
  void append_characters(std::string_view text, const CharacterTable& characters,
                         std::string& to) const;
  void tidy_spaces(std::string& text, const CharacterTable& characters) const;

  StringTable replaced_, replacements_;
  bool strips_end_;
  std::string repeated_spaces_;  // what two or more spaces become; if it is empty, they stay
};

}  // namespace pparc::runtime::subwords
