// What the tokeniser knows of words. It comes from the files in tables/.
#pragma once

#include <span>

#include "text/characters.hpp"

namespace pparc::text {

// lexicon.cpp has the heading under which each is listed.
enum LexiconClass : uint32_t {
  kEnglish = 1 << 0,  // seen in lower case

  // Learnt from raw text.
  kOpener = 1 << 1,  // with a capital, it nearly always begins a sentence
  kName = 1 << 2,    // with a capital, it mostly does not

  // Abbreviations.
  kAbbreviation = 1 << 3,
  kTitle = 1 << 4,       // only with a capital: "Rep."
  kConnective = 1 << 5,  // never last in a sentence: "e.g."
  kUnit = 1 << 6,        // only after a number: "5 in."
  kNumbering = 1 << 7,   // only before a number: "no. 5"
  kClosing = 1 << 8,     // never part of a name: "etc."

  kTime = 1 << 9,         // may follow "p.m."
  kLabel = 1 << 10,       // takes a letter that is no initial: "vitamin C"
  kUnfinished = 1 << 11,  // needs a word after it
  kSpeech = 1 << 12,      // a verb that reports a quotation
  kExclaimed = 1 << 13,   // a name that is written with "!"
  kPrefix = 1 << 14,      // keeps its hyphen: "e-mail"
  kMeasure = 1 << 15,     // is cut from its number: "5kg"
  kExtension = 1 << 16,   // ends the name of a file or a site
  kClause = 1 << 17,      // begins a clause, and is no name in a program
};

// Strings to 24-bit values. Each row has a hash above its value, and the rows are sorted.
struct Table {
  static constexpr uint64_t kValueBits = (1 << 24) - 1;

  static uint64_t hash(Text key, bool ignore_case = false) {
    uint64_t sum = 0xcbf29ce484222325u;
    for (const char32_t c : key) sum = (sum ^ (ignore_case ? ascii_lower(c) : c)) * 0x100000001b3u;
    return sum * 0x9e3779b97f4a7c15u & ~kValueBits;
  }

  // 0 if the key is absent.
  uint32_t find(Text key, bool ignore_case = false) const {
    const uint64_t wanted = hash(key, ignore_case);
    const auto row = std::ranges::lower_bound(rows, wanted);
    return row != rows.end() && (*row & ~kValueBits) == wanted ? *row & kValueBits : 0;
  }

  std::span<const uint64_t> rows;
};

extern const Table kEntities, kPlainLetters;

// Signs of currency, and numbers that are neither digits nor letters: "$", "½".
extern const std::u32string_view kAmountSigns;

uint32_t classes_of(Text word);

}  // namespace pparc::text
