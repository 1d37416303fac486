#pragma once

#include "bindings/networks.hpp"
#include "models/context/sentence_batch.hpp"

namespace pparc {

// From a `TopK`. Its places are below `n_labels` if that is given, and else within the sentence.
inline PointerTargets pointer_targets_of(const std::pair<Ints, Floats>& given,
                                         const Indices& starts, Index n_labels = 0) {
  const auto& [places, weights] = given;
  check(places.ndim() == 2 && places.shape(0) == starts.back(),
        "pointer targets need a row a word");
  PointerTargets targets{places.shape(1), copied(values(places, "pointer targets")),
                         copied(finite(weights, "the targets' weights", places.size()))};
  for (size_t s = 1; s < starts.size(); ++s) {
    const Index start = starts[s - 1], end = starts[s], limit = n_labels ? n_labels : end - start;
    check(std::all_of(targets.places.begin() + start * targets.per_word,
                      targets.places.begin() + end * targets.per_word,
                      [&](Index place) { return 0 <= place && place < limit; }),
          "a pointer target is outside its sentence");
  }
  return targets;
}

}  // namespace pparc
