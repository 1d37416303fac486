// Whether a stop ends a sentence is decided by the classes of the words on its two sides.
#include "text/english.hpp"
#include "text/lexicon.hpp"

namespace pparc::text {
namespace {

constexpr std::u32string_view kStops = U".!?…。！？", kClosers = U"\"')]”’»";

// How strongly a word suggests that a sentence starts with it, from least to most.
enum class Start { kNone, kLowerCase, kNumber, kName, kCommonWord, kOpener };

// A stop, with the quotes, brackets and emoticons that trail it. These are indices of tokens.
struct Stop {
  int first, last;
  int next_word;
  bool is_enclosed;  // It may end only a quotation or an aside.
};

class SentenceFinder {
 public:
  SentenceFinder(const Paragraph& paragraph, std::vector<Token>& tokens)
      : text_(paragraph.text()), prose_(paragraph.prose()), tokens_(tokens) {}

  void run(bool is_one) {
    std::vector<int> abbreviation_stops;
    for (int i = 0; i < size(); ++i) {
      if (i > first_ && !is_one && starts_without_stop(i)) start_at(i);
      if (!is_stop(i)) continue;
      const Stop stop = stop_at(i);
      const bool is_abbreviated = is_abbreviation(stop);
      const bool ends = stop.last + 1 == size() || (!is_one && ends_sentence(stop, is_abbreviated));
      if (is_abbreviated && !(ends && stop.last == i)) abbreviation_stops.push_back(i);
      if (ends) start_at(stop.last + 1);
      i = stop.last;
    }
    for (const int i : abbreviation_stops) {
      tokens_[i - 1].span.end = tokens_[i].span.end;
      tokens_[i].span = {};
    }
    std::erase_if(tokens_, [](const Token& token) { return !token.span.size(); });
  }

 private:
  int size() const { return static_cast<int>(tokens_.size()); }
  Text form(int i) const { return 0 <= i && i < size() ? prose_[tokens_[i].span] : Text(); }
  uint32_t classes(int i) const { return classes_of(form(i)); }
  bool is_attached(int i) const {
    return 0 < i && i < size() && tokens_[i - 1].span.end == tokens_[i].span.start;
  }
  bool is_capitalised(int i) const { return is(form(i)[0], kUpper); }
  bool is_emoticon(int i) const { return form(i).size() && emoticon_length(form(i)) > 0; }
  bool is_number(int i) const {
    return is(form(i).back(), kDigit) || is_any(form(i)[0], U"¼½¾⅓⅔⅛");
  }
  bool is_stop(int i) const { return is_any(form(i)[0], kStops) && is_any(form(i).back(), kStops); }

  void start_at(int i) {
    if (i < size()) tokens_[i].starts_sentence = true;
    first_ = i;
  }

  Start start_of(int i) const {
    const Text word = form(i);
    if (!is(word[0], kLetter)) return is(word[0], kDigit) ? Start::kNumber : Start::kNone;
    if (is(word[0], kLower)) return word.has(kUpper | kDigit) ? Start::kName : Start::kLowerCase;
    if (word.size() == 1 && form(i + 1).spells(U".")) return Start::kName;
    const bool has_clitic = !tokens_[i].words.empty();
    const uint32_t found = has_clitic ? classes_of(Text(tokens_[i].words[0])) : classes(i);
    const bool is_acronym = word.size() > 1 && !word.has(kLower) && !is_shouted(i + 1);
    if (is_acronym) return Start::kName;
    if (found & kOpener || word.spells(U"i") || (has_clitic && tokens_[i].words[0] == U"I")) {
      return Start::kOpener;
    }
    const bool is_in_name = is_capitalised(i + 1) && !form(i + 1).spells(U"i");
    return found & kEnglish && !(found & kName) && !is_in_name ? Start::kCommonWord : Start::kName;
  }

  bool is_shouted(int i) const {
    return form(i).size() > 1 && is_capitalised(i) && !form(i).has(kLower);
  }

  // People end a sentence with an emoticon or an emoji, and a table's cell with a tab.
  bool starts_without_stop(int i) const {
    if (!is_capitalised(i)) return false;
    if (is_emoticon(i - 1)) return true;
    const Text gap = text_[{tokens_[i - 1].span.end, tokens_[i].span.start}];
    if (gap.has(kPicture)) return start_of(i) == Start::kOpener;
    return is_any('\t', gap.view()) && !is_any('\n', gap.view()) && i - first_ > 1 &&
           is(form(i - 1)[0], kAlphanumeric) && !(classes(i - 1) & kUnfinished);
  }

  bool trails(int i) const {
    const char32_t c = form(i)[0];
    if (is_stop(i) || is_emoticon(i) || is_any(c, U")]”»")) return true;
    return is_attached(i) && !is(c, kWordCharacter) && !is_any(c, U"([{“‘«$£€#@<");
  }

  Stop stop_at(int i) const {
    Stop stop{i, i, 0,
              is(text_[tokens_[i].span.end], kPunctuation | kConnector) &&
                  is(prose_[tokens_[i].span.end], kSpace)};
    while (stop.last + 1 < size() && trails(stop.last + 1)) {
      stop.is_enclosed |= is_any(form(++stop.last)[0], kClosers);
    }
    stop.next_word = stop.last + 1;
    while (stop.next_word < std::min(size(), stop.last + 4) &&
           !form(stop.next_word).has(kAlphanumeric)) {
      ++stop.next_word;
    }
    return stop;
  }

  // Whether the stop belongs to the word before it.
  bool is_abbreviation(const Stop& stop) const {
    const int i = stop.first - 1;
    const Text word = form(i);
    if (!form(stop.first).spells(U".") || !is_attached(stop.first) || !is(word.back(), kLetter) ||
        !tokens_[i].words.empty()) {
      return false;
    }
    const Text last_part = word[{word.skip_back(word.size(), kLetter), word.size()}];
    const bool is_dotted = word[word.size() - last_part.size() - 1] == '.';
    const uint32_t found = classes(i) | (is_dotted ? classes_of(last_part) & kUnit : 0);
    const Start next = start_of(stop.next_word);
    if (found & (kAbbreviation | kConnective) || (found & kTitle && is_capitalised(i))) return true;
    if (is_dotted &&
        (found & kUnit || (last_part.size() == 1 && word.size() <= 15 && word[1] == '.'))) {
      return true;
    }
    if (word.size() == 1 && is_capitalised(i)) return word[0] != 'I' || !is(form(i - 1)[0], kLower);
    if (found & kNumbering && next == Start::kNumber && stop.last == stop.first) return true;
    const bool is_counted = is_number(i - 1 - form(i - 1).spells(U"-")) ||
                            (form(i - 1).spells(U".") && classes(i - 2) & kUnit);
    if (found & kUnit && (is_counted || !(found & kEnglish))) return true;
    // A short word that is unknown, in a text that otherwise starts its sentences with capitals.
    const bool goes_on = (next == Start::kLowerCase && (is_counted || is_capitalised(first_))) ||
                         (is_attached(stop.first + 1) && form(stop.first + 1).spells(U","));
    return goes_on && !(found & (kEnglish | kName)) && word.size() <= 5 &&
           last_part.size() == word.size() && word.has(kLower);
  }

  bool ends_sentence(const Stop& stop, bool is_abbreviated) const {
    bool has_other_stop = false;
    for (int i = stop.first + 1; i <= stop.last + 1; ++i) {
      if (is_any(form(i)[0], U",;:") && !is_emoticon(i)) return false;
      has_other_stop |= i <= stop.last && is_stop(i);
    }
    const Start next = start_of(stop.next_word);
    const Text mark = form(stop.first);
    const bool is_dash =
        is_any(form(stop.last)[0], U"-–—") || is_any(form(stop.last + 1)[0], U"-–—");
    if (next == Start::kLowerCase && (stop.is_enclosed || is_dash)) return false;
    if (is_abbreviated) return has_other_stop || ends_after_abbreviation(stop, next);
    if (is_any('?', mark.view()) || is_any('!', mark.view()))
      return ends_after_exclamation(stop, next);
    if (mark.size() > 1 || mark[0] == U'…' || form(stop.first + 1).spells(U".")) {
      return !(classes(stop.first - 1) & kUnfinished) && next >= Start::kName;
    }
    if (is_attached(stop.first + 1) && classes(stop.first + 1) & kExtension)
      return false;                                           // "(1).doc"
    return !(stop.first == first_ + 1 && is_number(first_));  // the number of an item
  }

  bool ends_after_abbreviation(const Stop& stop, Start next) const {
    const int i = stop.first - 1;
    const uint32_t found = classes(i);
    if (next <= Start::kNumber) return false;
    if (stop.is_enclosed) return next >= Start::kCommonWord;
    // "Dr." is also a street, which has a name before it.
    const bool is_street = found & kAbbreviation && found & kTitle && i > first_ &&
                           (is_capitalised(i - 1) || is(form(i - 1)[0], kDigit));
    const bool is_initial = form(i).size() == 1 && is_capitalised(i);
    if (found & (kConnective | kTitle) && !is_initial) return is_street && next > Start::kName;
    // The sentence has hardly begun: "At 5 p.m. Tom left".
    if (i == first_ || (i - first_ < 4 && classes(first_) & kUnfinished)) {
      if (next != Start::kOpener || form(stop.next_word).spells(U"i")) return false;
    }
    if (found & kClosing) {
      return !(classes(stop.next_word) & kTime) && !is_shouted(stop.next_word) &&
             (next > Start::kName || stop.next_word == stop.last + 1);
    }
    if (is_initial && classes(i - 1) & kLabel) return true;
    if (is_initial && is_capitalised(i - 1)) return next == Start::kOpener;
    return next >= Start::kCommonWord;
  }

  bool ends_after_exclamation(const Stop& stop, Start next) const {
    const int i = stop.first - 1;
    if (stop.is_enclosed) {
      const bool is_aside = is_any(form(stop.last)[0], U")]") && !is_any(form(first_)[0], U"([");
      return is_aside ? next >= Start::kCommonWord : !is_speech_tag(stop.last + 1);
    }
    if (!form(stop.first).spells(U"!") || !is_capitalised(i)) return true;
    if (classes(i) & kExclaimed) return next == Start::kOpener;
    return !(next == Start::kLowerCase && i > first_ && form(i).has(kLower));
  }

  // "Nora asked" or "Mr. Li said", unless it goes on to introduce the next quotation.
  bool is_speech_tag(int start) const {
    int verb = start;
    while (verb < start + 4 &&
           (is_capitalised(verb) || (verb > start && form(verb).spells(U".")))) {
      ++verb;
    }
    const Text after = form(verb + 1);
    return verb > start && classes(verb) & kSpeech && !after.spells(U":") &&
           !after.spells(U"that") &&
           (start_of(start) != Start::kOpener || form(start).spells(U"i"));
  }

  const Text text_, prose_;
  std::vector<Token>& tokens_;
  int first_ = 0;  // of the sentence so far
};

}  // namespace

void find_english_sentences(const Paragraph& paragraph, bool is_one, std::vector<Token>& tokens) {
  SentenceFinder(paragraph, tokens).run(is_one);
}

}  // namespace pparc::text
