// The rows that `attach` lists: each PP with its phrase, its role and the rest of its fact. This is
// their only builder, for every model and for both Python and C.
#pragma once

#include "runtime/decoder/scores.hpp"
#include "runtime/rows/clauses.hpp"
#include "runtime/rows/phrases.hpp"
#include "runtime/rows/roles.hpp"

namespace pparc::runtime {

// Words are positions, and 0 is none. A lemma that is not known is empty.
struct PPRow {
  int preposition() const { return marker.first; }

  int head = 0;  // 0 if it is not likely enough, and then all that depends on it is left out too
  int object = 0;
  Extent marker, phrase;
  std::vector<Candidate>
      candidates;  // best first: the two best, and others that are not negligible
  float pp_probability = 0;
  const char* relation = nullptr;  // It lasts as long as the tree's relations. It may stay null.
  std::optional<Meaning> meaning;
  std::optional<Fact> fact;  // if there is a labelled UD tree
  Extent subject_phrase, direct_object_phrase;
  std::string head_lemma, object_lemma;
};

struct RowOptions {
  float least_pp_probability = 0;
  double least_head_probability = 0;
  bool predicates = false;  // Also list "She is in Rome". The analysis needs its `heads` for that.
  bool lemmas = true;
};

// In the order of their prepositions. If the tree has no heads, phrases are guessed from its tags.
std::vector<PPRow> build_rows(const Analysis& analysis, const WordColumns& words,
                              Convention convention, const RowOptions& options);

}  // namespace pparc::runtime
