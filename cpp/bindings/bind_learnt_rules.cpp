// The learnt tokenisers: their parts, their training, and the `Segmenter` that `Sentences` calls.
#include <pybind11/stl.h>

#include "bindings/arrays.hpp"
#include "bindings/interrupt.hpp"
#include "bindings/module.hpp"
#include "text/learnt/learnt_rules.hpp"
#include "text/tokenizer.hpp"

namespace pparc::text {
namespace {

namespace py = pybind11;
using namespace py::literals;

// A table as it is stored. Each entry is a column of eight bytes, lowest first: the gap from the
// hash before it, and its value with the sign as the lowest bit. Rows of like bytes compress well.
using Packed = Array<uint8_t>;

HashedTable unpacked(const Packed& packed) {
  check(packed.ndim() == 2 && packed.shape(0) == 8, "a table must have eight rows");
  const auto bytes = values(packed, "a table");
  const size_t size = bytes.size() / 8;
  HashedTable table(size);
  uint32_t hash = 0;
  for (size_t i = 0; i < size; ++i) {
    uint64_t column = 0;
    for (size_t row = 0; row < 8; ++row) column |= uint64_t{bytes[row * size + i]} << 8 * row;
    const auto magnitude = static_cast<int32_t>(column >> 33);
    table.set(hash += static_cast<uint32_t>(column), column >> 32 & 1 ? -magnitude : magnitude);
  }
  return table;
}

Packed packed(const HashedTable& table) {
  const auto entries = table.entries();
  Packed result(std::vector<py::ssize_t>{8, std::ssize(entries)});
  uint8_t* bytes = result.mutable_data();
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto [hash, value] = entries[i];
    const uint64_t number = 2 * static_cast<uint64_t>(std::abs(int64_t{value})) + (value < 0);
    const uint64_t column = number << 32 | (hash - (i ? entries[i - 1].hash : 0));
    for (size_t row = 0; row < 8; ++row) {
      bytes[row * entries.size() + i] = static_cast<uint8_t>(column >> 8 * row);
    }
  }
  return result;
}

Packed pack_table(const py::dict& entries, const std::optional<Packed>& base) {
  HashedTable table = base ? unpacked(*base) : HashedTable(entries.size());
  for (const auto& [text, value] : entries) {
    const Key key(text.cast<std::u32string>());
    table.set(key.hash(), table[key] + value.cast<int32_t>());
  }
  return packed(table);
}

Folding folding_of(bool folds_spelling) {
  return folds_spelling ? Folding::kSpelling : Folding::kCase;
}

using GivenSettings = std::tuple<int, int, double, size_t>;

TrainingSettings training_settings(const GivenSettings& given) {
  const auto [epochs, margin, dropout, most_weights] = given;
  check(0 <= dropout && dropout < 1, "dropout must be at least 0, and less than 1");
  return {epochs, margin, dropout, most_weights, [poll = python_poll()] { poll(0); }};
}

int beam_width(int given) {
  check(1 <= given && given <= 64, "a beam must hold from 1 to 64 hypotheses");
  return given;
}

WordBoundaries word_boundaries(bool of_syllables, const Packed& weights, const Packed& vocabulary,
                               const Packed& lexicon, int beam) {
  return {of_syllables ? Unit::kSyllable : Unit::kLetter, unpacked(weights), unpacked(vocabulary),
          unpacked(lexicon), beam_width(beam)};
}

using GivenRuns = std::vector<std::vector<std::pair<int, int>>>;

py::tuple learn_boundaries(const std::vector<std::pair<std::u32string, GivenRuns>>& given,
                           bool of_syllables, const Packed& lexicon, int beam,
                           const GivenSettings& settings) {
  std::vector<SegmentedText> texts;
  for (const auto& [text, runs] : given) {
    SegmentedText& own = texts.emplace_back(SegmentedText{text, {}});
    for (const auto& words : runs) {
      own.runs.emplace_back();
      for (const auto& [start, end] : words) {
        check(0 <= start && start < end && end <= Text(text).size(), "a word is outside its text");
        own.runs.back().push_back({start, end});
      }
    }
  }
  const WordBoundaries learnt =
      learn_word_boundaries(texts, of_syllables ? Unit::kSyllable : Unit::kLetter,
                            unpacked(lexicon), beam_width(beam), training_settings(settings));
  return py::make_tuple(packed(learnt.weights), packed(learnt.vocabulary));
}

using GivenClitics = std::tuple<std::u32string, std::u32string, Words, Words>;

TokenSplitter token_splitter(const Packed& weights, TokenSplitter::Analyses analyses,
                             const std::vector<GivenClitics>& given, const Packed& vocabulary,
                             bool folds_spelling) {
  std::vector<Clitics> clitics;
  for (const auto& [prefix, suffix, before, after] : given) {
    clitics.push_back({prefix, suffix, before, after});
  }
  return {unpacked(weights), std::move(analyses), std::move(clitics), unpacked(vocabulary),
          folding_of(folds_spelling)};
}

using GivenGoldToken = std::tuple<std::u32string, Words, bool>;

Packed learn_splitting(const TokenSplitter& splitter,
                       const std::vector<std::vector<GivenGoldToken>>& given,
                       const GivenSettings& settings) {
  std::vector<std::vector<GoldToken>> sentences(given.size());
  for (size_t i = 0; i < given.size(); ++i) {
    for (const auto& [form, words, is_novel] : given[i]) {
      sentences[i].push_back({form, words, is_novel});
    }
  }
  return packed(splitter.learn(sentences, training_settings(settings)));
}

std::shared_ptr<LearntRules> learnt_rules(const Packed& joining, TokenSplitter splitter,
                                          std::optional<WordBoundaries> letters,
                                          std::optional<WordBoundaries> syllables,
                                          bool letters_share_token, bool moves_stops,
                                          bool folds_spelling) {
  return std::make_shared<LearntRules>(LearntRules{{unpacked(joining), folding_of(folds_spelling)},
                                                   std::move(splitter),
                                                   std::move(letters),
                                                   std::move(syllables),
                                                   letters_share_token,
                                                   moves_stops});
}

}  // namespace

void bind_learnt_rules(py::module_& module) {
  module.def("pack_table", &pack_table, "entries"_a, "base"_a = py::none());
  module.def("folded", [](const std::u32string& text, bool folds_spelling) {
    return folded(Text(text), folding_of(folds_spelling));
  });
  module.def("learn_word_boundaries", &learn_boundaries);
  module.def("learn_token_ends", [](const std::vector<Words>& examples, bool cuts_letters,
                                    bool folds_spelling, const GivenSettings& settings) {
    return packed(learn_token_ends(examples, cuts_letters, folding_of(folds_spelling),
                                   training_settings(settings)));
  });

  py::class_<WordBoundaries>(module, "WordBoundaries", py::module_local())
      .def(py::init(&word_boundaries));
  py::class_<TokenSplitter>(module, "TokenSplitter", py::module_local())
      .def(py::init(&token_splitter))
      .def("learn", &learn_splitting);
  py::class_<LearntRules, std::shared_ptr<LearntRules>>(module, "LearntRules", py::module_local())
      .def(py::init(&learnt_rules));
  py::class_<SentenceLexicon, std::shared_ptr<SentenceLexicon>>(module, "SentenceLexicon",
                                                                py::module_local())
      .def(py::init([](const Packed& uses, bool has_dotted_ordinals, bool capitalises_nouns) {
             return SentenceLexicon{unpacked(uses), has_dotted_ordinals, capitalises_nouns};
           }),
           "uses"_a, "has_dotted_ordinals"_a, "capitalises_nouns"_a);
  py::class_<Segmenter>(module, "Segmenter", py::module_local())
      .def(py::init([](std::shared_ptr<LearntRules> rules, std::shared_ptr<SentenceLexicon> lexicon,
                       bool is_one) {
             return Segmenter([=](Text prose) { return rules->segment(prose, *lexicon, is_one); });
           }),
           "rules"_a.none(false), "lexicon"_a.none(false), "is_one_sentence"_a);
}

}  // namespace pparc::text
