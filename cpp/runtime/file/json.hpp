// As much of JSON as a model file's two headers need.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pparc::runtime {

struct Json {
  // Throws std::invalid_argument.
  static Json parse(std::string_view text);

  // An object's member. A missing member is empty, so lookups can be chained.
  const Json& operator[](std::string_view name) const;

  // Throws std::invalid_argument unless this is a whole number, and not negative.
  int64_t count() const;

  std::string key;          // its name, if it is a member of an object
  std::string text;         // a string's content, or a number or literal as it is written
  std::vector<Json> items;  // the elements of an array, or the members of an object
};

}  // namespace pparc::runtime
