#include "bindings/analyses.hpp"

namespace pparc {

GivenPPs::GivenPPs(const Arrays& arrays, const Indices& starts) : of_sentence(starts.size() - 1) {
  const auto& [preposition_array, object_array, runs, candidate_array] = arrays;
  const auto prepositions = indices(preposition_array, "prepositions", -1, 0, starts.back());
  const auto objects = values(object_array, "objects", preposition_array.size());
  const Indices firsts = runs_of(runs, object_array.size(), candidate_array.size());
  const auto candidates = values(candidate_array, "candidates");
  for (size_t i = 0, s = 0; i < objects.size(); ++i) {
    while (prepositions[i] >= starts[s + 1]) ++s;
    const auto position = [&](int32_t word) {
      check(starts[s] <= word && word < starts[s + 1],
            "PPs must follow the order of the sentences, and each keep to its own");
      return word - starts[s] + 1;
    };
    auto& pp = of_sentence[s].emplace_back();
    pp.preposition = position(prepositions[i]), pp.object = position(objects[i]);
    for (int32_t c = firsts[i]; c < firsts[i + 1]; ++c) {
      pp.candidates.push_back({position(candidates[c]), 0});
    }
  }
}

Request::Request(py::handle request) {
  const auto [weights, threshold, tree, heads, morphology, pinned, count, states] = request.cast<
      std::tuple<Array<double>, float, bool, bool, bool, std::optional<Ints>, int, bool>>();
  const auto calibration = values(weights, "calibration");
  check(calibration.size() <= 2 &&
            std::ranges::all_of(calibration, [](double weight) { return std::abs(weight) < 1e6; }),
        "the calibration does not fit the network");
  std::ranges::copy(calibration, options.calibration.begin());
  options.threshold = threshold, options.tree = tree, options.heads = heads;
  options.morphology = morphology && tree;
  pins = pinned, threads = thread_count(count), wants_states = states;
}

void Request::pin_heads(SentenceCodec::Words& text) const {
  if (!pins) return;
  const auto heads = values(*pins, "pins", std::ssize(text.words));
  for (size_t s = 0; s < text.sentences.size(); ++s) {
    for (Index word = text.starts[s]; word < text.starts[s + 1]; ++word) {
      check(heads[word] <= std::ssize(text.sentences[s].words),
            "a pinned head is outside its sentence");
      text.words[word].pinned_head = heads[word];
    }
  }
}

py::tuple columns_of(const std::vector<runtime::Analysis>& analyses, const py::tuple& sentences,
                     const SentenceCodec::Words& text, const SentenceCodec& codec,
                     const runtime::DecodingOptions& options, Index n_supersenses) {
  py::list copies, tags, relations;
  std::vector<uint8_t> universal_tags, universal_relations;
  Indices prepositions, objects, offsets{0}, candidates, places;
  std::vector<double> probabilities;
  std::vector<float> pp_probabilities, supersenses, weights;
  for (size_t s = 0; s < analyses.size(); ++s) {
    copies.append(codec.write(sentences[s], analyses[s], options.tree));
    const int32_t before = text.starts[s] - 1;
    for (const runtime::PP& pp : analyses[s].pps) {
      prepositions.push_back(before + pp.preposition);
      objects.push_back(before + pp.object);
      pp_probabilities.push_back(pp.probability);
      supersenses.insert(supersenses.end(), pp.supersenses.begin(), pp.supersenses.end());
      for (const auto& [head, probability] : pp.candidates) {
        candidates.push_back(before + head), probabilities.push_back(probability);
      }
      offsets.push_back(static_cast<int32_t>(candidates.size()));
    }
    for (int32_t place = 0; place < std::ssize(analyses[s].heads); ++place) {
      for (const auto& [head, probability] : analyses[s].heads[place]) {
        places.push_back(head == 0 ? place : head - 1);
        weights.push_back(static_cast<float>(probability));
      }
    }
    codec.append_labels(analyses[s], tags, relations);
    for (const runtime::ProposedLabels& labels : analyses[s].labels) {
      universal_tags.push_back(static_cast<uint8_t>(labels.tag));
      for (const runtime::Relation* relation : labels.relations) {
        universal_relations.push_back(static_cast<uint8_t>(relation->base));
      }
    }
  }

  const auto array = []<class T>(const std::vector<T>& all) {
    return Array<T>(std::ssize(all), all.data());
  };
  const auto table = []<class T>(const std::vector<T>& all, Index width) -> py::object {
    return Array<T>({std::ssize(all) / width, width}, all.data());
  };
  py::object heads = py::none(), labels = py::none();
  if (options.heads) {
    heads = py::make_tuple(table(places, runtime::kLikeliestHeads),
                           table(weights, runtime::kLikeliestHeads));
    labels = py::make_tuple(tags, relations, array(universal_tags),
                            table(universal_relations, runtime::kLikeliestHeads));
  }
  return py::make_tuple(
      copies,
      py::make_tuple(array(prepositions), array(objects), array(offsets), array(candidates)),
      array(probabilities), array(pp_probabilities), heads, labels,
      n_supersenses > 0 ? table(supersenses, n_supersenses) : py::none());
}

}  // namespace pparc
