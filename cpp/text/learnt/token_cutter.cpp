#include "text/learnt/token_cutter.hpp"

#include "text/addresses.hpp"

namespace pparc::text {
namespace {

struct Atom {
  Span span;
  Key text, shape, script, last_letter;
  int length = 0;
  bool may_join = true;  // the atom before it
};

int address_end(Text chunk, int at) {
  const int end = marked_address(chunk, at);
  return end ? end : file_or_site(chunk, at);
}

// Where a script has no spaces, an address ends with the ASCII characters around it.
int ascii_address_end(Text chunk, int at) {
  constexpr int kLongestAddress = 2000;
  const int start = at > 0 && chunk[at - 1] < 0x80 ? at - 1 : at;
  int end = at;
  while (end < chunk.size() && end - at < kLongestAddress && chunk[end] < 0x80) ++end;
  const int found = end > at ? address_end(chunk[{start, end}], at - start) : 0;
  return found ? start + found : 0;
}

int atom_end(Text chunk, int at, bool may_have_address, bool cuts_letters) {
  if (may_have_address) {
    if (const int end = (cuts_letters ? ascii_address_end : address_end)(chunk, at)) return end;
  }
  if (is(chunk[at], kDigit)) return chunk.skip(at, kDigit);
  if (!is(chunk[at], kLetter)) return chunk.skip(at + 1, kMark);
  int end = at + 1;
  for (; is(chunk[end], kLetter | kMark); ++end) {
    const bool turns_to_ascii = chunk[end] < 0x80 && chunk[end - 1] >= 0x80;
    if (may_have_address && cuts_letters && turns_to_ascii && ascii_address_end(chunk, end)) break;
  }
  return end;
}

Atom atom_at(Text text, Span span, Folding folding) {
  const std::u32string letters = folded(text[span], folding);
  const Key shape = shape_of(text[span], folding);
  const Key script = is(text[span.start], kCaseless) ? Key(script_of(letters[0])) : shape;
  return {span,
          Key(letters),
          shape,
          script,
          Key(Text(letters).back()),
          static_cast<int>(letters.size())};
}

// Calls `visit` with the span in `text` of each atom of a stretch.
void for_each_atom(Text text, Span stretch, bool cuts_letters, auto visit) {
  const Text chunk = text[stretch];
  const bool may_have_address = chunk.view().find_first_of(U".:@/") < chunk.view().size() - 1;
  for (int at = 0, end; at < chunk.size(); at = end) {
    end = atom_end(chunk, at, may_have_address, cuts_letters);
    visit(Span{stretch.start + at, stretch.start + end});
  }
}

// Of joining atom `i` to the one before it. Stored weights are keyed by the spelling of these
// features, so add new ones but change none.
Features junction_features(std::span<const Atom> atoms, size_t i) {
  const Atom none{};
  const Atom &a = i > 1 ? atoms[i - 2] : none, &b = atoms[i - 1];
  const Atom &c = atoms[i], &d = i + 1 < atoms.size() ? atoms[i + 1] : none;
  const Key shapes = b.shape + " " + c.shape;
  const auto length = [](const Atom& atom) { return digit(std::min(atom.length, 5)); };
  Features features;
  features.add(
      "1 " + shapes, "2 " + b.text + " " + c.shape, "3 " + b.shape + " " + c.text,
      "4 " + a.shape + " " + shapes, "5 " + shapes + " " + d.shape,
      "6 " + a.text + " " + b.text + " " + c.shape, "7 " + b.shape + " " + c.text + " " + d.text,
      "8 " + a.text + " " + b.text + " " + c.text, "9 " + b.text + " " + c.text + " " + d.text,
      "10 " + a.shape + " " + shapes + " " + d.shape,
      "11 " + length(b) + " " + shapes + " " + d.shape);
  // A Hebrew acronym has a quotation mark before its last letter.
  features.add("12 " + a.shape + " " + shapes + length(c), "13 " + shapes + d.shape + length(d));
  features.add("14 " + b.script + " " + c.script,
               "15 " + b.script + " " + c.script + " " + d.script);
  features.add("16 " + b.last_letter + " " + c.shape);
  return features;
}

}  // namespace

Key shape_of(Text atom, Folding folding) {
  if (is(atom[0], kUpper)) return atom.skip(1, kMark) == atom.size() ? Key("A") : Key("Aa");
  if (is(atom[0], kLetter)) return "a";
  return is(atom[0], kDigit | kSuperscript) ? Key("0") : Key(folded(atom[{0, 1}], folding));
}

bool is_all_letters(Text text) {
  return is(text[0], kLetter) && text.skip(0, kLetter | kMark) == text.size();
}

std::vector<Token> TokenCutter::tokens(Text prose, const WordBoundaries* letters) const {
  std::vector<Token> found;
  found.reserve(prose.size() / 4 + 1);
  std::vector<Atom> atoms;
  const auto add_atoms = [&](Span span) {
    int start = span.start;
    const auto add_until = [&](int end) {
      atoms.push_back(atom_at(prose, {start, end}, folding));
      atoms.back().may_join = start == span.start;
      start = end;
    };
    if (letters && is_all_letters(prose[span])) {
      const std::vector<Span> units = letters_of(prose, span);
      for (const int cut : letters->cuts(prose, units)) add_until(units[cut].start);
    }
    add_until(span.end);
  };
  for (Span chunk; (chunk.start = prose.skip(chunk.end, kSpace)) < prose.size();) {
    chunk.end = prose.skip(chunk.start, kVisible);
    if (!letters && is_all_letters(prose[chunk])) {
      found.push_back({chunk});
      continue;
    }
    atoms.clear();
    for_each_atom(prose, chunk, letters, add_atoms);
    for (size_t i = 0; i < atoms.size(); ++i) {
      if (i > 0 && atoms[i].may_join && score(weights, junction_features(atoms, i)) > 0) {
        found.back().span.end = atoms[i].span.end;
      } else {
        found.push_back({atoms[i].span});
      }
    }
  }
  return found;
}

HashedTable learn_token_ends(std::span<const std::vector<std::u32string>> examples,
                             bool cuts_letters, Folding folding, const TrainingSettings& settings) {
  std::vector<Choice> choices;
  for (const std::vector<std::u32string>& tokens : examples) {
    std::u32string chunk;
    std::vector<int> ends;
    for (const std::u32string& token : tokens) ends.push_back(Text(chunk += token).size());
    std::vector<Atom> atoms;
    const auto add = [&](Span span) { atoms.push_back(atom_at(Text(chunk), span, folding)); };
    if (cuts_letters) {
      for (int start = 0; const int end : ends) {
        for_each_atom(Text(chunk), {start, end}, true, add);
        start = end;
      }
    } else {
      for_each_atom(Text(chunk), {0, Text(chunk).size()}, false, add);
    }
    for (size_t i = 1; i < atoms.size(); ++i) {
      // `WordBoundaries` decide between letters.
      if (is(chunk[atoms[i - 1].span.start], kLetter) && is(chunk[atoms[i].span.start], kLetter)) {
        continue;
      }
      const bool joins = !std::ranges::binary_search(ends, atoms[i].span.start);
      choices.push_back({{Features(), junction_features(atoms, i)}, joins});
    }
  }
  return learn_choices(choices, settings);
}

}  // namespace pparc::text
