// Learning a table of lemmas and using it without a network; and the keys of corrections.
#include "bindings/held_arrays.hpp"
#include "bindings/sentences.hpp"
#include "models/lemma_table.hpp"
#include "runtime/corrections.hpp"
#include "runtime/morphology/features.hpp"

namespace pparc {
namespace {

using namespace py::literals;

// The word points into the tuple, which begins with its form, tag, features and language.
runtime::TaggedWord tagged_word(const py::tuple& columns) {
  return {utf8_of(columns[0]), utf8_of(columns[1]), utf8_of(columns[2]), utf8_of(columns[3])};
}

// Each key of `counts` is a tagged word, followed by its lemma.
py::tuple learn_lemmas(const py::dict& counts, const Ints& lower_case,
                       const std::optional<py::dict>& earlier) {
  std::vector<LemmaExample> examples;
  for (const auto& [key, count] : counts) {
    const auto columns = key.cast<py::tuple>();
    examples.push_back({tagged_word(columns), utf8_of(columns[4]), count.cast<int>()});
  }
  const runtime::LowerCase capitals(values(lower_case, "lower_case"));
  const LemmaTable table =
      earlier ? learn_lemma_exceptions(examples, capitals,
                                       runtime::Lemmatiser(HeldArrays(*earlier).views()))
              : learn_lemma_table(examples, capitals);
  return py::make_tuple(table.keys, table.values, table.rewrites);
}

class BoundLemmatiser {
 public:
  explicit BoundLemmatiser(const py::dict& arrays)
      : arrays_(arrays), lemmatiser_(arrays_.views()) {}

  py::list lemmas(const py::iterable& words) const {
    py::list found;
    for (const py::handle word : words) {
      found.append(string_of(lemmatiser_.lemma(tagged_word(word.cast<py::tuple>()))));
    }
    return found;
  }

 private:
  HeldArrays arrays_;
  runtime::Lemmatiser lemmatiser_;
};

py::list without_demanded_features(const py::list& cells) {
  py::list kept;
  for (const py::handle cell : cells) {
    kept.append(string_of(runtime::without_demanded_features(utf8_of(cell))));
  }
  return kept;
}

uint64_t correction_key(const py::list& words) {
  std::vector<std::string_view> forms;
  for (const py::handle word : words) forms.push_back(utf8_of(word));
  return runtime::correction_key(forms);
}

}  // namespace

void bind_lemmas(py::module_& module) {
  module.def("learn_lemmas", &learn_lemmas, "counts"_a, "lower_case"_a, "earlier"_a);
  py::class_<BoundLemmatiser>(module, "Lemmatiser", py::module_local())
      .def(py::init<const py::dict&>(), "arrays"_a)
      .def("lemmas", &BoundLemmatiser::lemmas, "words"_a);
  module.def("without_demanded_features", &without_demanded_features, "cells"_a);
  module.def("correction_key", &correction_key, "words"_a);
}

}  // namespace pparc
