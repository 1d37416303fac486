// What the perceptron of `WordBoundaries` sees of a run. Place `i` is just before unit `i`.
#pragma once

#include "text/learnt/word_boundaries.hpp"

namespace pparc::text {

class BoundaryFeatures {
 public:
  static constexpr int kLongestWord = 10;  // units; longer words are known only by their ends

  BoundaryFeatures(Text text, std::span<const Span> units, Unit unit, const HashedTable& vocabulary,
                   const HashedTable& lexicon);

  int size() const { return size_; }

  // Of having no boundary at a place, whatever came before it.
  Features of_junction(int place) const;
  // Of going on with `word` past its end. The word before it starts at `previous`.
  Features of_joining(int previous, Span word) const;
  // Of ending `word`.
  Features of_word(int previous, Span word) const;

  Key spelling(Span word) const;

 private:
  static constexpr int kPadding = 3;

  // Where the words of one list lie, as seen from a place.
  struct Matches {
    unsigned lengths = 0;          // a bit for the length of each word that begins here
    int ending = 0, crossing = 0;  // the lengths of the longest that end here, and that pass it

    bool has(int length) const { return length <= kLongestWord && lengths >> length & 1; }
    int longest() const;
  };

  struct Place {
    Key unit, script;
    Matches matches[2] = {};                // of the vocabulary, and of the encoder's subwords
    int32_t traits[kLongestWord + 1] = {};  // of the string of each length that begins here
    int32_t traits_of_rest = 0;
  };

  const Place& at(int place) const { return places_[place + kPadding]; }
  Place& at(int place) { return places_[place + kPadding]; }
  Key unit(int place) const { return at(place).unit; }
  int32_t traits(Span word) const;
  void look_up(int start, const HashedTable& vocabulary, const HashedTable& lexicon);
  void add_clitic_features(int place, Features& features) const;

  int size_;
  std::vector<Place> places_;
  // The word or the kind of character on each side of the run, and letters of the one before.
  Key before_, after_, first_before_, last_before_;
};

}  // namespace pparc::text
