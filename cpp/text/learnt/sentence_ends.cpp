// Whether a stop ends a sentence is decided by the words on its two sides.
#include "text/learnt/sentence_ends.hpp"

#include "text/folding.hpp"

namespace pparc::text {
namespace {

class StopReader {
 public:
  StopReader(Text prose, const SentenceLexicon& lexicon, std::vector<Token>& tokens)
      : prose_(prose), lexicon_(lexicon), tokens_(tokens) {}

  void run(bool is_one, bool moves_stops) {
    std::vector<Token> settled;
    settled.reserve(tokens_.size() + 4);
    for (int i = 0, last_of_stop = -1, next_start = 0; i < size(); ++i) {
      if (i == next_start) first_ = i;
      settled.push_back({tokens_[i].span, i == next_start});
      n_straight_quotes_ += form(i).spells(U"\"");
      if (i <= last_of_stop || !is_stop(i)) continue;

      const Stop stop = stop_at(i);
      const bool ends = stop.last + 1 == size() || (!is_one && ends_sentence(stop));
      last_of_stop = stop.last;
      if (ends) next_start = stop.last + 1;
      if (moves_stops && stop.word.size()) move_stop(stop, ends, settled);
    }
    tokens_ = std::move(settled);
  }

 private:
  using enum SentenceLexicon::Use;

  // The stops of all scripts but the Latin. The Greek question mark is the first.
  static constexpr std::u32string_view kOtherStops =
      U"\u037e։؟۔܀܁܂߹।॥။።፧፨᙮។៕᠃᠉᱾᱿‽⁇⁈⸮。꓿꯫﹒﹖﹗！．？｡";
  static constexpr std::u32string_view kClosingMarks = U")]}”’»›」』）】》〉〕］";
  static constexpr std::u32string_view kOpeningMarks = U"([{¿¡„‚「『（【《〈〔［";
  static constexpr std::u32string_view kPauses = U",;:،、，";
  static constexpr char32_t kFirstEastAsian = 0x2e80;
  static constexpr int kLongestGuess = 6;  // letters of an abbreviation that is in no list

  // How strongly a word suggests that a sentence starts with it, from least to most.
  enum class Next { kSmall, kNumber, kProperName, kUnknown, kCapitalised, kCommonOpener };

  struct Stop {
    int first, last;  // tokens: the one that ends in the stop, and the last mark that trails it
    Span word;        // what a full stop is attached to, with any full stops inside it
    int next_word;
    bool is_enclosed;  // It may end only a quotation or an aside.
  };

  int size() const { return static_cast<int>(tokens_.size()); }
  Text form(int i) const { return 0 <= i && i < size() ? prose_[tokens_[i].span] : Text(); }
  bool is_attached(int i) const {
    return 0 < i && i < size() && tokens_[i - 1].span.end == tokens_[i].span.start;
  }
  bool is_joined(const Stop& stop) const { return tokens_[stop.first].span.start < stop.word.end; }
  int uses(Text word) const { return lexicon_.uses[Key(folded(word, Folding::kSpelling))]; }
  static int count_letters(Text word) {
    return static_cast<int>(std::ranges::count_if(word, [](char32_t c) { return is(c, kLetter); }));
  }

  // The letters or digits before `at`, past any spaces.
  Text word_before(int at) const {
    const int end = prose_.skip_back(at, kSpace);
    return prose_[{prose_.skip_back(end, kAlphanumeric | kMark), end}];
  }

  // Keyboards lack some stops, so people type "|" for the danda, ";" in Greek and ":" in Armenian.
  bool is_stop(int i) const {
    const char32_t c = form(i).back();
    if (!is(c, kPunctuation | kSymbol) || c == ',') return false;
    if (is_any(c, U".!?…") || is_any(c, kOtherStops)) return true;
    if (!is_any(c, U"|;:")) return false;
    const char32_t letter = word_before(tokens_[i].span.start)[0];
    if (c == '|') return 0x900 <= letter && letter < 0xb80;
    return is(letter, kLetter) && script_of(letter) == (c == ';' ? U"GRE" : U"ARM");
  }

  // Languages disagree on which quotation marks close, so the spaces decide where there are any.
  bool trails(int i) const {
    const char32_t c = form(i)[0];
    if (is(c, kAlphanumeric) || is_any(c, kOpeningMarks)) return false;
    if (is_stop(i)) return is_attached(i) || !is_attached(i + 1);
    const char32_t next = is_attached(i + 1) ? form(i + 1)[0] : 0;
    const bool touches_next = is(next, kAlphanumeric) || is_any(next, kOpeningMarks);
    if (is_attached(i) != touches_next) return is_attached(i);
    return is_any(c, kClosingMarks) || (c == '"' && n_straight_quotes_ % 2 == 1);
  }

  Stop stop_at(int i) const {
    const int at = tokens_[i].span.end - 1;
    Stop stop{i, i, {at, at}, 0, false};
    if (prose_[at] == '.' && prose_[at + 1] != '.') {
      constexpr unsigned kPart = kAlphanumeric | kMark;
      int& start = stop.word.start = prose_.skip_back(at, kPart, 40);
      while (start < at && at - start < 40 && prose_[start - 1] == '.' &&
             is(prose_[start - 2], kPart)) {
        start = prose_.skip_back(start - 1, kPart, 40);
      }
    }
    while (stop.last + 1 < size() && trails(stop.last + 1)) {
      stop.is_enclosed |= !is_stop(++stop.last);
    }
    stop.next_word = stop.last + 1;
    while (stop.next_word < std::min(size(), stop.last + 4) &&
           !form(stop.next_word).has(kAlphanumeric)) {
      ++stop.next_word;
    }
    return stop;
  }

  Text letters_at(int i) const { return form(i)[{0, form(i).skip(0, kLetter | kMark)}]; }

  Next kind_of(int i) const {
    const Text word = letters_at(i);
    if (is(form(i)[0], kDigit)) return Next::kNumber;
    if (!word.size()) return Next::kUnknown;
    // Georgian letters count as lower case, though they have no capitals in running text.
    if (is(word[0], kLower) && !(0x10d0 <= word[0] && word[0] < 0x1100)) return Next::kSmall;
    const bool is_initial =
        count_letters(word) == 1 && prose_[tokens_[i].span.start + word.size()] == '.';
    if (is_initial || (count_letters(word) > 1 && word.has(kUpper) && !word.has(kLower))) {
      return Next::kProperName;
    }
    const int found = uses(word);
    if (found & kOpener) return Next::kCommonOpener;
    if (found & kLowerCase && is(word[0], kUpper)) return Next::kCapitalised;
    return found & kName || lexicon_.capitalises_nouns ? Next::kProperName : Next::kUnknown;
  }

  // Whether it ends in letters that often occur inside the language's words, but end none.
  bool is_cut_short(Text word) const {
    const std::u32string letters = folded(word, Folding::kSpelling);
    if (!word.has(kLower)) return false;
    const auto is_unfinished = [&](size_t count) {
      return letters.size() >= count &&
             lexicon_.uses["-" + Key(letters.substr(letters.size() - count))] & kCutShort;
    };
    // Foreign names end in all manner of letters.
    return is_unfinished(2) || (is(word[0], kLower) && is_unfinished(3));
  }

  bool is_abbreviation(const Stop& stop) const {
    const Text word = prose_[stop.word], last_part = word_before(stop.word.end);
    if (!word.size() || last_part.has(kDigit)) return false;
    const int found = uses(word);
    if (found & (kAbbreviation | kLeading)) return true;
    if (found & kNumbering && kind_of(stop.next_word) == Next::kNumber) return true;
    if (last_part.size() < word.size()) {
      return count_letters(last_part) <= 2 || uses(last_part) & (kAbbreviation | kLeading);
    }
    if (script_of(word[0]) == U"THA") return true;  // Thai has no other use for a full stop.
    // "l'a." and "18-м." end in one letter too, and one letter of an East Asian script is a word.
    const bool is_alone = !is(prose_[stop.word.start - 2], kAlphanumeric) ||
                          !is_any(prose_[stop.word.start - 1], U"'’-\"״”");
    if (word.size() == 1 && word[0] < 0x1100) {
      const bool is_word_too = !is(word[0], kUpper) && found & kLowerCase;
      return is_alone && (!is_word_too || kind_of(stop.next_word) == Next::kNumber);
    }
    return !(found & (kLowerCase | kName)) && count_letters(word) <= kLongestGuess &&
           is_cut_short(word);
  }

  bool may_be_ordinal(const Stop& stop) const {
    const Text word = prose_[stop.word];
    const bool is_numeral = word.size() && (word.skip(0, kDigit, {}, 3) == word.size() ||
                                            word.skip(0, 0, U"IVX") == word.size());
    return is_numeral && (lexicon_.has_dotted_ordinals || is_joined(stop));
  }

  // Whether what follows a stop, before any space, carries the sentence on.
  bool runs_on(const Stop& stop, Next next) const {
    const char32_t mark = form(stop.first).back(), after = form(stop.last + 1)[0];
    if (is_any(form(stop.last)[0], kPauses) && !is_stop(stop.last)) return true;
    if (is_any(after, kPauses)) return true;
    if (!is_attached(stop.last + 1) || !is(after, kAlphanumeric)) return false;
    // In Japanese and Korean, a particle ties a quotation to its verb.
    if (stop.is_enclosed) return is_any(after, U"とっをはがのにも") || script_of(after) == U"HAN";
    // A full-width stop may be a decimal point.
    if (mark == U'．') return after < 0x80 && before_mark(stop) < 0x80;
    if (after >= kFirstEastAsian || !is_any(mark, U".!?")) return false;
    return mark == '.' ? next < Next::kCapitalised : next == Next::kNumber;
  }

  char32_t before_mark(const Stop& stop) const { return prose_[tokens_[stop.first].span.end - 2]; }

  bool ends_sentence(const Stop& stop) const {
    const char32_t mark = form(stop.first).back();
    const Next next = kind_of(stop.next_word);
    if (runs_on(stop, next)) return false;
    if (mark == '|' || is_any(mark, kOtherStops)) return !stop.is_enclosed || next != Next::kSmall;
    if (next == Next::kSmall) return ends_before_lower_case(stop);

    const bool has_capital = is(form(stop.next_word)[0], kUpper);
    const bool is_repeated = form(stop.first + 1)[0] == '.' || before_mark(stop) == '.';
    if (mark == ':') return has_capital;
    if (mark == U'…' || (mark == '.' && is_repeated))
      return has_capital || next == Next::kCommonOpener;
    const bool has_other_stop = stop.last > stop.first && is_stop(stop.last);
    return !stop.word.size() || has_other_stop || ends_after_word(stop, next);
  }

  bool ends_after_word(const Stop& stop, Next next) const {
    const bool is_first = stop.word.start == tokens_[first_].span.start;
    const bool numbers_item = is_first && !prose_[stop.word].has(kLetter) && stop.word.size() < 4;
    if (numbers_item) return false;
    if (may_be_ordinal(stop)) return ends_after_numeral(stop, next);
    if (is_abbreviation(stop)) return !is_first && ends_after_abbreviation(stop, next);
    // The treebank may know abbreviations that the lexicon does not.
    const bool is_doubtful = is_joined(stop) && prose_[stop.word].has(kLetter) &&
                             !(uses(prose_[stop.word]) & (kLowerCase | kName));
    return !is_doubtful || next >= Next::kCapitalised;
  }

  // A sentence may start in lower case if the one before it did, or plainly ended in a whole word.
  bool ends_before_lower_case(const Stop& stop) const {
    if (stop.is_enclosed || stop.next_word > stop.last + 1 || is_attached(stop.next_word))
      return false;
    if (is_any(form(stop.first).back(), U"!?")) return is(form(first_)[0], kLower);
    const Text word = prose_[stop.word];
    if (!word.size() && form(stop.first).spells(U".")) return form(stop.first - 1).has(kLetter);
    if (!word.size() || word.skip(0, kLetter | kMark) < word.size() || is_abbreviation(stop))
      return false;
    const bool is_known = uses(word) & (kLowerCase | kName);
    if (is(form(first_)[0], kLower)) return is_known || word.size() > 3;
    return is_known ? word.size() > 3 : word.size() > kLongestGuess && !is_cut_short(word);
  }

  // German "am 14. März" has an ordinal, but "an Gleis 7. Reisende" has none.
  bool ends_after_numeral(const Stop& stop, Next next) const {
    if (stop.is_enclosed) return next > Next::kNumber;
    if (next == Next::kNumber || uses(letters_at(stop.next_word)) & kAfterOrdinal) return false;
    if (next == Next::kCommonOpener) return true;
    const int before = uses(word_before(stop.word.start));
    if (before & kBeforeOrdinal || prose_[stop.word].has(kLetter)) return false;
    return next == Next::kCapitalised || !(lexicon_.capitalises_nouns && before & kLowerCase);
  }

  bool ends_after_abbreviation(const Stop& stop, Next next) const {
    const Text word = prose_[stop.word];
    if (stop.is_enclosed) return next >= Next::kUnknown;
    // After an initial, even a common word may begin a name: "M. Le Pen".
    if (is(word[0], kUpper) && word_before(stop.word.end).size() == 1) {
      const bool may_be_name =
          !lexicon_.capitalises_nouns && is(form(stop.next_word + 1)[0], kUpper);
      return next == Next::kCommonOpener && !may_be_name && !(uses(word) & kLeading);
    }
    // After a number it is a unit, as in Russian "в 1962 г.", unless the sentence has hardly begun.
    const bool is_unit = is(word_before(stop.word.start)[0], kDigit);
    if (is_unit && stop.first - first_ > 3 && is(form(stop.next_word)[0], kUpper)) {
      return next >= Next::kUnknown;
    }
    return next >= Next::kCapitalised && !(uses(word) & kLeading);
  }

  // The stop's own token is the last of `settled`.
  void move_stop(const Stop& stop, bool ends, std::vector<Token>& settled) const {
    const Span own = settled.back().span;
    if (is_joined(stop) && ends && !is_abbreviation(stop)) {
      settled.back().span.end = stop.word.end;
      settled.push_back({{stop.word.end, own.end}});
    } else if (!is_joined(stop) && !ends && !settled.back().starts_sentence &&
               is_abbreviation(stop)) {
      settled.pop_back();
      settled.back().span.end = own.end;
    }
  }

  const Text prose_;
  const SentenceLexicon& lexicon_;
  std::vector<Token>& tokens_;
  int first_ = 0;  // of the sentence so far
  int n_straight_quotes_ = 0;
};

}  // namespace

void find_sentence_starts(Text prose, const SentenceLexicon& lexicon, bool is_one, bool moves_stops,
                          std::vector<Token>& tokens) {
  StopReader(prose, lexicon, tokens).run(is_one, moves_stops);
}

}  // namespace pparc::text
