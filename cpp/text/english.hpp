// English words and sentences, cut as in the English Web Treebank.
#pragma once

#include "text/paragraph.hpp"

namespace pparc::text {

// The tokens of some prose. The full stop of an abbreviation is still a token of its own.
std::vector<Token> cut_english(Text prose);

// Marks the tokens that start a sentence, and gives abbreviations their full stops, unless that
// stop is also the sentence's.
void find_english_sentences(const Paragraph& paragraph, bool is_one, std::vector<Token>& tokens);

// The length of the emoticon that the text begins with, or else 0.
int emoticon_length(Text text);

}  // namespace pparc::text
