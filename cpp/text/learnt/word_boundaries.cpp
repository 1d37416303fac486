#include "text/learnt/word_boundaries.hpp"

#include <utility>

#include "text/folding.hpp"
#include "text/learnt/boundary_features.hpp"

namespace pparc::text {
namespace {

constexpr size_t kFolds = 8;

// Whether the character at `at` belongs with the one before it, as in a grapheme cluster.
bool extends_letter(Text text, int at) {
  constexpr std::u32string_view kViramas = U"\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d";
  constexpr std::u32string_view kDependentLetters = U"\u0640\u0e33\u0eb3\uff9e\uff9f";
  const char32_t c = text[at];
  if (c < 0x300 || (0x3100 <= c && c < 0xa000)) return false;
  return is(c, kMark) || is_any(c, kDependentLetters) || is_any(text[at - 1], kViramas) ||
         (0x1160 <= c && c < 0x1200);
}

bool is_latin(char32_t c) {
  return is(c, kUpper | kLower) && (c < 0x250 || script_of(c) == U"LAT");
}

std::vector<Span> syllables_of(Text text, Span stretch) {
  const Text before_end = text[{0, stretch.end}];
  std::vector<Span> syllables;
  for (int at = stretch.start; at < stretch.end; at = before_end.skip(at, kSpace)) {
    syllables.push_back({at, before_end.skip(at, kVisible)});
    at = syllables.back().end;
  }
  return syllables;
}

// A way of cutting the units so far.
struct Hypothesis {
  int start;  // of its last word
  int64_t score;
};

// Of the hypotheses that end a word at a place only the best is kept, so one array holds all paths.
struct Search {
  std::vector<Hypothesis> best;  // after the decision at each place
  std::vector<int> word_start;   // of the word that ends at each place

  // The cuts of the best hypothesis at a place.
  std::vector<int> cuts(int place) const {
    std::vector<int> found;
    for (int cut = best[place].start; cut > 0; cut = word_start[cut]) found.push_back(cut);
    std::ranges::reverse(found);
    return found;
  }
};

// `bias(place)` is added to the score of having no boundary there.
Search search(const BoundaryFeatures& run, size_t width, auto score, auto bias) {
  Search found{std::vector<Hypothesis>(run.size() + 1), std::vector<int>(run.size() + 1)};
  std::vector<Hypothesis> beam;
  beam.reserve(width + 1);
  beam.push_back({0, 0});
  for (int place = 1; place <= run.size(); ++place) {
    const bool is_last = place == run.size();
    const int64_t junction = is_last ? 0 : score(run.of_junction(place)) + bias(place);
    Hypothesis cut{place, INT64_MIN};
    for (Hypothesis& each : beam) {
      const int previous = found.word_start[each.start];
      const int64_t ended = each.score + score(run.of_word(previous, {each.start, place}));
      if (ended > cut.score) cut.score = ended, found.word_start[place] = each.start;
      if (!is_last) each.score += junction + score(run.of_joining(previous, {each.start, place}));
    }
    if (is_last) beam.clear();
    beam.push_back(cut);
    std::ranges::sort(beam, std::greater{}, [](auto h) { return std::pair(h.score, h.start); });
    if (beam.size() > width) beam.pop_back();
    found.best[place] = beam.front();
  }
  return found;
}

// Calls `visit(place, features)` for each decision on a path, up to and including that at `last`.
void follow(const BoundaryFeatures& run, std::span<const int> cuts, int last, auto visit) {
  auto next_cut = cuts.begin();
  for (int place = 1, start = 0, previous = 0; place <= last; ++place) {
    if (next_cut != cuts.end() && *next_cut == place) {
      visit(place, run.of_word(previous, {start, place}));
      previous = start, start = *next_cut++;
    } else {
      visit(place, run.of_junction(place));
      visit(place, run.of_joining(previous, {start, place}));
    }
  }
}

struct GoldRun {
  Text text;
  std::vector<Span> units;
  std::vector<int> cuts;  // the last of which is the run's end
  size_t fold;
};

// The max-violation update of Huang et al. (2012), with a margin for each wrong decision.
void learn_run(const BoundaryFeatures& run, std::span<const int> gold, int width, int margin,
               Perceptron& perceptron) {
  const auto score = [&](const Features& features) { return perceptron.score(features); };
  const auto bias = [&](int at) { return std::ranges::binary_search(gold, at) ? margin : -margin; };
  const Search found = search(run, width, score, bias);

  std::vector<int64_t> steps(run.size() + 1);
  follow(run, gold, run.size(), [&](int at, const Features& own) { steps[at] += score(own); });
  int worst_place = 0;
  int64_t gold_score = 0, worst = 0;
  for (int place = 1; place <= run.size(); ++place) {
    gold_score += steps[place] + std::min(bias(place), 0);
    const int64_t violation = found.best[place].score - gold_score;
    if (violation > 0 && violation >= worst) worst = violation, worst_place = place;
  }
  if (!worst_place) return;
  follow(run, gold, worst_place, [&](int, const Features& own) { perceptron.update(own, 1); });
  follow(run, found.cuts(worst_place), worst_place,
         [&](int, const Features& own) { perceptron.update(own, -1); });
}

std::vector<GoldRun> gold_runs(std::span<const SegmentedText> texts, Unit unit) {
  std::vector<GoldRun> runs;
  for (size_t i = 0; i < texts.size(); ++i) {
    for (const std::vector<Span>& words : texts[i].runs) {
      GoldRun run{Text(texts[i].text), {}, {}, i * kFolds / texts.size()};
      for (const Span word : words) {
        const auto own = (unit == Unit::kLetter ? letters_of : syllables_of)(run.text, word);
        run.units.insert(run.units.end(), own.begin(), own.end());
        if (!own.empty()) run.cuts.push_back(static_cast<int>(run.units.size()));
      }
      if (!run.units.empty()) runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace

std::vector<Span> letters_of(Text text, Span stretch) {
  std::vector<Span> letters;
  letters.reserve(stretch.size());
  for (int at = stretch.start; at < stretch.end;) {
    const int start = at++;
    const bool starts_in_latin = is_latin(text[start]);
    while (at < stretch.end &&
           (extends_letter(text, at) || (starts_in_latin && is_latin(text[at]))))
      ++at;
    letters.push_back({start, at});
  }
  return letters;
}

std::vector<int> WordBoundaries::cuts(Text text, std::span<const Span> units) const {
  if (units.size() < 2) return {};
  const BoundaryFeatures run(text, units, unit, vocabulary, lexicon);
  const auto weigh = [&](const Features& features) { return score(weights, features); };
  std::vector<int> found = search(run, beam, weigh, [](int) { return 0; }).cuts(run.size());
  found.pop_back();
  return found;
}

WordBoundaries learn_word_boundaries(std::span<const SegmentedText> texts, Unit unit,
                                     HashedTable lexicon, int beam,
                                     const TrainingSettings& settings) {
  const std::vector<GoldRun> runs = gold_runs(texts, unit);
  // A fold does not know its own words, so that new words are as common as they will be in use.
  HashedTable vocabulary, others[kFolds];
  for (const GoldRun& gold : runs) {
    const BoundaryFeatures run(gold.text, gold.units, unit, vocabulary, lexicon);
    for (int start = 0; const int end : gold.cuts) {
      const Span word{std::exchange(start, end), end};
      if (word.size() > BoundaryFeatures::kLongestWord) continue;
      vocabulary.set(run.spelling(word).hash(), 1);
      for (size_t fold = 0; fold < kFolds; ++fold) {
        if (fold != gold.fold) others[fold].set(run.spelling(word).hash(), 1);
      }
    }
  }
  Perceptron perceptron(settings);
  HashedTable weights = perceptron.train(runs.size(), [&](size_t example) {
    const GoldRun& gold = runs[example];
    const BoundaryFeatures run(gold.text, gold.units, unit, others[gold.fold], lexicon);
    learn_run(run, gold.cuts, beam, settings.margin, perceptron);
  });
  return {unit, std::move(weights), std::move(vocabulary), std::move(lexicon), beam};
}

}  // namespace pparc::text
