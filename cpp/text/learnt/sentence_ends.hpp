// Where sentences end, in languages other than English.
#pragma once

#include "text/learnt/hashed_table.hpp"
#include "text/paragraph.hpp"

namespace pparc::text {

// What a language's raw text says of its words. bench/sentence_lexicons.py learns it.
struct SentenceLexicon {
  // As `Use` in that file, which explains each.
  enum Use {
    kAbbreviation = 1 << 0,
    kLeading = 1 << 1,
    kNumbering = 1 << 2,
    kLowerCase = 1 << 3,
    kOpener = 1 << 4,
    kName = 1 << 5,
    kBeforeOrdinal = 1 << 6,
    kAfterOrdinal = 1 << 7,
    kCutShort = 1 << 8,
  };

  HashedTable uses;  // by folded word
  bool has_dotted_ordinals = false;
  bool capitalises_nouns = false;
};

// Marks the tokens that start a sentence. With `moves_stops`, an abbreviation within a sentence
// gets its full stop, and any other word or number at the end of one loses it.
void find_sentence_starts(Text prose, const SentenceLexicon& lexicon, bool is_one, bool moves_stops,
                          std::vector<Token>& tokens);

}  // namespace pparc::text
