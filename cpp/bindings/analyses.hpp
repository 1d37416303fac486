// Reads Python's requests, and gives the runtime's answers back as columns.
#pragma once

#include <optional>

#include "bindings/sentences.hpp"

namespace pparc {

// Calls work(thread, sentence) for each sentence, with the GIL released.
template <class Work>
void for_each_sentence(const SentenceCodec::Words& text, int threads, Work work) {
  constexpr Index kChunk = 4;
  without_gil([&](const Poll& poll) {
    parallel_for(std::ssize(text.sentences), kChunk, threads, poll,
                 [&](int thread, Index first, Index end) {
                   for (Index s = first; s < end; ++s) {
                     if (!text.sentences[s].words.empty()) work(thread, s);
                   }
                 });
  });
}

// PPs that Python gives. Words are numbered through the batch, and the PPs follow its order.
struct GivenPPs {
  using Arrays = std::tuple<Ints, Ints, Ints, Ints>;  // prepositions, objects, offsets, candidates

  GivenPPs(const Arrays& arrays, const Indices& starts);

  std::vector<std::vector<runtime::PP>> of_sentence;
};

// pparc/models/decisions.py's `Request`.
struct Request {
  explicit Request(py::handle request);

  void pin_heads(SentenceCodec::Words& text) const;

  runtime::DecodingOptions options;
  std::optional<Ints> pins;
  int threads;
  bool wants_states;
};

// What `Decisions.of` in that file takes.
py::tuple columns_of(const std::vector<runtime::Analysis>& analyses, const py::tuple& sentences,
                     const SentenceCodec::Words& text, const SentenceCodec& codec,
                     const runtime::DecodingOptions& options, Index n_supersenses);

}  // namespace pparc
