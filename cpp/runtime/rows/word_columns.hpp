// What the rows need to know of a sentence's words, beside their tree.
#pragma once

#include <string>
#include <string_view>

namespace pparc::runtime {

// Words are positions. A column that is not known is "_". A network computes features and lemmas
// only when they are asked for, so ask for few.
class WordColumns {
 public:
  virtual ~WordColumns() = default;

  virtual std::string_view form(int word) const = 0;
  virtual std::string_view fine_tag(int word) const = 0;
  virtual std::string features(int word) const = 0;
  virtual std::string lemma(int word) const = 0;

  std::string_view language = "en";

  // Whether features or subtypes of relations tell these in this language. English needs neither.
  bool marks_negation = false, marks_passive = false;
};

}  // namespace pparc::runtime
