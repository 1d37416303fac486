// What stands among the words of plain text, and is no word.
#pragma once

#include "text/paragraph.hpp"

namespace pparc::text {

// Sets aside emoji, citation marks such as "[4]" and "liver³", and the numbers of a list that runs
// on within the paragraph.
void set_aside_decoration(Paragraph& paragraph, bool is_english);

}  // namespace pparc::text
