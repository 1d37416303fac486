// Keeps punctuation and emoticons out of the PPs that are listed, whatever a model makes of them.
#pragma once

#include <string_view>

namespace pparc::text {

// The words are UTF-8.
bool can_be_pp(std::string_view preposition, std::string_view object);

}  // namespace pparc::text
