// Stored weights are keyed by the spelling of these features, so add new ones but change none.
#include "text/learnt/boundary_features.hpp"

#include <bit>

#include "text/folding.hpp"

namespace pparc::text {
namespace {

constexpr int kTraits = 7;
constexpr int kLongestToken = 14;  // units, past which a run is not a stem with its clitics

int trait(int32_t traits, int index) { return traits >> 4 * index & 15; }

Key capped(int number, int most) { return digit(std::min(number, most)); }

// A feature's number, and the space after it.
constexpr Key numbered(int number) { return digit(number / 10) + digit(number % 10) + " "; }

// The word that touches a run or is one space away, or else the kind of character that does.
std::u32string neighbour(Text text, int edge, int step) {
  const int near = step > 0 ? edge : edge - 1;
  const int at = text[near] == ' ' ? near + step : near;
  if (!is(text[at], kLetter | kMark)) return {is(text[at], kDigit) ? U'0' : text[at]};
  const Span word{text.skip_back(at, kLetter | kMark, 64), text.skip(at, kLetter | kMark, {}, 64)};
  const std::u32string letters = folded(text[word], Folding::kSpelling);
  return letters.empty() ? U" " : letters;
}

}  // namespace

int BoundaryFeatures::Matches::longest() const {
  return static_cast<int>(std::bit_width(lengths >> 1));
}

BoundaryFeatures::BoundaryFeatures(Text text, std::span<const Span> units, Unit unit,
                                   const HashedTable& vocabulary, const HashedTable& lexicon)
    : size_(static_cast<int>(units.size())), places_(size_ + 2 * kPadding) {
  for (int i = 0; i < kPadding; ++i) at(-1 - i) = {"^", "CIR"}, at(size_ + i) = {"$", "DOL"};
  for (int i = 0; i < size_; ++i) {
    const std::u32string letters = folded(text[units[i]], Folding::kSpelling);
    at(i).unit = unit == Unit::kSyllable ? Key(letters) + " " : Key(letters);
    at(i).script = Key(script_of(letters[0]));
  }
  for (int start = 0; start < size_; ++start) look_up(start, vocabulary, lexicon);

  const std::u32string before = neighbour(text, units.front().start, -1);
  before_ = Key(before), first_before_ = Key(before.front()), last_before_ = Key(before.back());
  after_ = Key(neighbour(text, units.back().end, 1));
}

void BoundaryFeatures::look_up(int start, const HashedTable& vocabulary,
                               const HashedTable& lexicon) {
  Place& first = at(start);
  Key word;
  int length = 0;
  while (length < kLongestWord && start + length < size_) {
    word = word + unit(start + length++);
    first.traits[length] = lexicon[word];
    first.matches[0].lengths |= unsigned{vocabulary[word] != 0} << length;
    first.matches[1].lengths |= unsigned{trait(first.traits[length], 0) != 0} << length;
  }
  if (size_ - start <= kLongestToken) {
    first.traits_of_rest = lexicon[word + spelling({start + length, size_})];
  }
  for (const int list : {0, 1}) {
    const int longest = first.matches[list].longest();
    for (int i = 1; i <= longest; ++i) {
      Matches& later = at(start + i).matches[list];
      if (first.matches[list].has(i)) later.ending = std::max(later.ending, i);
      if (i < longest) later.crossing = std::max(later.crossing, longest);
    }
  }
}

Key BoundaryFeatures::spelling(Span word) const {
  Key key;
  for (int i = std::max(word.start, word.end - kLongestWord); i < word.end; ++i) {
    key = key + unit(i);
  }
  return key;
}

int32_t BoundaryFeatures::traits(Span word) const {
  if (word.size() <= kLongestWord) return at(word.start).traits[word.size()];
  return word.end == size_ ? at(word.start).traits_of_rest : 0;
}

Features BoundaryFeatures::of_junction(int place) const {
  const Key a = unit(place - 3), b = unit(place - 2), c = unit(place - 1);
  const Key d = unit(place), e = unit(place + 1), f = unit(place + 2);
  const Key rest = size_ - place <= 3 ? spelling({place, size_}) : Key();
  Features features;
  features.add("0 " + b, "1 " + c, "2 " + d, "3 " + e, "4 " + b + c, "5 " + c + d, "6 " + d + e);
  features.add("7 " + a + b + c, "8 " + b + c + d, "9 " + c + d + e, "10 " + d + e + f);
  features.add("12 " + at(place - 2).script + " " + at(place - 1).script + " " + at(place).script +
               " " + at(place + 1).script);
  features.add("17 " + rest, "18 " + c + " " + rest);
  for (const int list : {0, 1}) {
    const Matches& matches = at(place).matches[list];
    const Key ending = capped(matches.ending, 5), beginning = capped(matches.longest(), 5);
    const Key crossing = capped(matches.crossing, 5);
    const int number = 20 + 8 * list;
    features.add(numbered(number) + ending, numbered(number + 1) + beginning,
                 numbered(number + 2) + crossing,
                 numbered(number + 3) + ending + " " + beginning + " " + crossing);
  }
  // The traits of the pairs of units that cross the place, end at it and begin at it.
  for (int i = 0; i < 3; ++i) {
    const Key left = digit(trait(at(place - 2).traits[2], i));
    const Key across = digit(trait(at(place - 1).traits[2], i));
    const Key right = digit(trait(at(place).traits[2], i));
    features.add("p" + digit(i) + across, "q" + digit(i) + left + across,
                 "r" + digit(i) + across + right);
  }
  const auto cluster = [&](int offset) { return digit(trait(at(place + offset).traits[1], 5)); };
  const auto fine = [&](int offset) { return digit(trait(at(place + offset).traits[1], 6)); };
  features.add("j" + cluster(-1) + fine(-1), "k" + cluster(0) + fine(0),
               "l" + cluster(-1) + cluster(0), "m" + cluster(-2) + cluster(-1) + cluster(0),
               "n" + cluster(-1) + cluster(0) + cluster(1));
  if (place <= 2) {
    const Key start = spelling({0, place});
    features.add("<" + before_ + " " + start, "[" + first_before_ + start,
                 "]" + last_before_ + start);
  }
  if (size_ - place <= 2) features.add(">" + after_ + " " + rest);
  if (size_ <= kLongestToken && at(0).traits_of_rest) add_clitic_features(place, features);
  return features;
}

// A letter is likely to be a clitic if the rest of the token is commoner without it.
void BoundaryFeatures::add_clitic_features(int place, Features& features) const {
  const bool is_near_start = place <= size_ - place;
  const int32_t with = is_near_start ? at(place - 1).traits_of_rest : at(0).traits_of_rest;
  const int32_t without = is_near_start ? at(place).traits_of_rest : traits({0, place});
  const Key side = digit(is_near_start), letter = side + unit(place - is_near_start);
  for (int i = 0; i < kTraits; ++i) {
    const Key longer = digit(trait(with, i)), shorter = digit(trait(without, i));
    features.add("s" + digit(i) + letter + longer, "t" + digit(i) + letter + shorter,
                 "u" + digit(i) + side + digit(trait(with, i) - trait(without, i)));
  }
}

Features BoundaryFeatures::of_joining(int previous, Span word) const {
  const int place = word.end;
  const Key text = spelling(word), short_text = word.size() < 3 ? text : Key();
  const Key text_before = word.start ? spelling({previous, word.start}) : Key("^");
  Features features;
  features.add("11 " + at(place - 1).script + " " + at(place).script + " " +
               capped(word.size(), 5));
  features.add("13 " + text, "14 " + text + " " + unit(place),
               "15 " + text + " " + unit(place) + unit(place + 1),
               "16 " + text_before + " " + text);
  features.add("19 " + short_text + " " + truth(word.start == 0) + " " + capped(size_ - place, 7));
  for (const int list : {0, 1}) {
    const Matches &first = at(word.start).matches[list], &next = at(place).matches[list];
    const Key is_known = truth(first.has(word.size()));
    const Key going_on = capped(std::max(first.longest() - word.size(), 0), 4);
    const Key rests = truth(first.has(size_ - word.start)) + " " + truth(next.has(size_ - place));
    const int number = 24 + 8 * list;
    features.add(numbered(number) + is_known + " " + going_on + " " + capped(word.size(), 4),
                 numbered(number + 1) + going_on + " " + capped(next.longest(), 5),
                 numbered(number + 2) + rests + " " + is_known,
                 numbered(number + 3) + rests + " " + short_text);
  }
  return features;
}

Features BoundaryFeatures::of_word(int previous, Span word) const {
  const Key text = spelling(word), length = capped(word.size(), 5);
  const Key first = unit(word.start), last = unit(word.end - 1);
  const Key is_known = digit(at(word.start).matches[0].has(word.size()));
  const Key edges = digit((word.start == 0) + 2 * (word.end == size_));
  Features features;
  features.add("a" + text, "b" + first + length, "c" + last + length,
               "d" + length + is_known + edges,
               "e" + length + is_known + capped(word.start - previous, 3),
               "f" + at(word.start).script + at(word.end - 1).script + length + is_known);
  if (const int32_t own = traits(word)) {
    for (int i = 0; i < kTraits; ++i) {
      features.add("g" + digit(i) + digit(trait(own, i)) + length + is_known);
    }
    features.add("h" + digit(trait(own, 0) > 0) + digit(trait(own, 1)) + capped(word.size(), 3),
                 "i" + digit(trait(own, 1)) + digit(trait(own, 2)),
                 "o" + digit(trait(own, 5)) + digit(trait(own, 6)) + capped(word.size(), 2));
  }
  return features;
}

}  // namespace pparc::text
