// The decoder's PPs: which words form one, and how likely each candidate is as its head.
#include <numeric>
#include <tuple>

#include "runtime/decoder/decoder.hpp"

namespace pparc::runtime {
namespace {

// A doubtful PP is reported with its doubt: callers can drop it, but could not recover it.
constexpr float kLeastProbability = 0.05f;
// A PP's candidates are its likeliest heads. The other words hold almost no probability.
constexpr size_t kCandidates = 8;

float is_preposition(const Scores& scores, int word) {
  return 1 / (1 + std::exp(-std::max(scores.prepositions[word - 1][0], -60.f)));
}

// The probability of the relations that are wanted. Overwrites the logits.
float share_of(std::span<float> logits, const std::vector<Relation>& relations, auto is_wanted) {
  softmax(logits);
  float sum = 0;
  for (size_t r = 0; r < logits.size(); ++r) sum += is_wanted(relations[r]) ? logits[r] : 0;
  return sum;
}

bool attaches_pp(const Relation& relation) { return relation.attaches_pp; }

// Relations of spaCy, Stanford, SUD, CoNLL 2008 and CATiB.
bool names_object(std::string_view stem) {
  return is_among<std::string_view>(stem, {"pobj", "comp", "pmod", "obj"});
}
bool never_names_object(std::string_view stem) {
  return is_among<std::string_view>(
      stem, {"conj", "coord", "cc",     "appos",    "appo",      "punct",     "p",
             "mod",  "subj",  "nsubj",  "npadvmod", "advmod",    "parataxis", "sbj",
             "unk",  "fixed", "orphan", "mwe",      "discourse", "goeswith"});
}

}  // namespace

void keep_surest(std::vector<PP>& pps, int words) {
  std::vector<std::pair<float, int>> surest(words + 1, {kLeastProbability, 0});
  for (auto pp = pps.rbegin(); pp != pps.rend(); ++pp) {
    if (pp->probability < surest[pp->object].first) continue;
    surest[pp->object] = {pp->probability, pp->preposition};
  }
  std::erase_if(pps, [&](const PP& pp) { return surest[pp.object].second != pp.preposition; });
}

void Decoder::find_pps(const Scores& scores, const DecodingOptions& options, Workspace& workspace,
                       Analysis& analysis) const {
  analysis.pps.clear();
  if (scores.size < 3) return;  // A PP and its head are three words.
  if (label_set_.convention.attaches_objects) {
    pair_with_heads(scores, workspace, analysis.pps);
  } else {
    pair_with_complements(scores, workspace, analysis);
  }
  if (!analysis.pps.empty()) keep_surest(analysis.pps, scores.size);
  for (PP& pp : analysis.pps) rank(scores, options, workspace, pp);
}

// In UD a preposition's head is its object. A PP's probability is that of the preposition times
// that of this arc. The relations give a second opinion, and the two are averaged.
void Decoder::pair_with_heads(const Scores& scores, Workspace& workspace,
                              std::vector<PP>& pps) const {
  for (int word = 1; word <= scores.size; ++word) {
    const float detected = is_preposition(scores, word);
    if (detected < kLeastProbability) continue;
    const auto [object, arc] = likeliest_heads(scores, word).front();
    if (object == 0) continue;
    PP& pp = pps.emplace_back(PP{word, object, detected * static_cast<float>(arc)});
    if (relations_mark_pps_) {
      pp.probability = (pp.probability + probability_by_relations(scores, pp, workspace)) / 2;
    }
  }
}

// The probability that the preposition is a `case`, and its object an `obl` or `nmod`.
float Decoder::probability_by_relations(const Scores& scores, const PP& pp,
                                        Workspace& workspace) const {
  workspace.asked.assign(1, {pp.object, pp.preposition, 1});
  for (const auto [head, probability] : likeliest_heads(scores, pp.object)) {
    if (head != 0) workspace.asked.push_back({head, pp.object, static_cast<float>(probability)});
  }
  const RelationRows logits = relation_logits(scores, workspace);
  const auto& relations = labeller_.relations();
  float attached = 0;
  for (int row = 1; row < std::ssize(workspace.asked); ++row) {
    attached += workspace.asked[row].score * share_of(logits[row], relations, attaches_pp);
  }
  return attached * share_of(logits[0], relations, [](auto& r) { return r.base == Deprel::case_; });
}

// Where prepositions are heads, it takes their dependents' tags and relations to tell the object.
// pparc/corpus/conventions.py reads gold trees by the same rule.
void Decoder::pair_with_complements(const Scores& scores, Workspace& workspace,
                                    Analysis& analysis) const {
  using enum WordClass;
  const Tree& tree = analysis.tree;
  const auto is_adposition = [&](int word) { return tree[word].word_class == adposition; };
  workspace.asked.clear();
  for (int word = 1; word <= scores.size; ++word) {
    const auto [head, probability] = likeliest_heads(scores, word).front();
    if (is_adposition(head) && (word > head) == label_set_.convention.is_prepositional) {
      workspace.asked.push_back({head, word, static_cast<float>(probability)});
    }
  }
  const RelationRows logits = relation_logits(scores, workspace);

  struct Complement {
    std::tuple<bool, bool, int> unfitness{true, true, kLongestSentence};
    int word = 0;
  };
  std::vector<Complement> complements(scores.size + 1);
  std::vector<float> arcs(scores.size + 1);
  for (int row = 0; const auto& [head, word, probability] : workspace.asked) {
    const auto own = logits[row++];
    const std::string& stem =
        labeller_.relations()[std::ranges::max_element(own) - own.begin()].stem;
    const bool is_nominal = is_among(tree[word].word_class, {noun, pronoun, number, symbol, other});
    const std::tuple unfitness(!names_object(stem), !is_nominal, std::abs(word - head));
    arcs[word] = probability;
    if (!never_names_object(stem) && (is_nominal || is_adposition(word)) &&
        unfitness < complements[head].unfitness) {
      complements[head] = {unfitness, word};
    }
  }

  // In "out of town" the complement of one preposition is another: that is a single PP.
  std::vector<bool> is_inner(scores.size + 1);
  for (const Complement& complement : complements) is_inner[complement.word] = true;
  for (int word = 1; word <= scores.size; ++word) {
    int object = word;
    while (!is_inner[word] && complements[object].word != 0) object = complements[object].word;
    if (object == word || is_adposition(object)) continue;
    analysis.pps.push_back({word, object, is_preposition(scores, word) * arcs[object]});
  }
}

void Decoder::rank(const Scores& scores, const DecodingOptions& options, Workspace& workspace,
                   PP& pp) const {
  const int dependent = pp.upper(label_set_.convention);
  std::vector<int>& heads = workspace.best_heads;
  heads.resize(scores.size);
  std::iota(heads.begin(), heads.end(), 1);
  std::erase_if(heads, [&](int word) { return word == pp.preposition || word == pp.object; });
  if (heads.size() > kCandidates) {
    std::ranges::nth_element(heads, heads.begin() + kCandidates, {}, [&](int head) {
      return std::pair(-scores.arc(dependent, head), head);
    });
    heads.resize(kCandidates);
    std::ranges::sort(heads);
  }
  std::array<double, kCandidates> weighed;
  for (size_t i = 0; const auto& [arc, relation] : logits(scores, dependent, heads, workspace)) {
    weighed[i++] = options.calibration[0] * arc + options.calibration[1] * relation;
  }
  softmax(std::span(weighed).first(heads.size()));
  pp.candidates.reserve(heads.size());
  for (size_t i = 0; i < heads.size(); ++i) pp.candidates.push_back({heads[i], weighed[i]});
}

std::vector<CandidateLogits> Decoder::logits(const Scores& scores, int word,
                                             std::span<const int> heads,
                                             Workspace& workspace) const {
  std::vector<CandidateLogits> found;
  workspace.asked.clear();
  found.reserve(heads.size());
  for (const int head : heads) {
    found.push_back({scores.arc(word, head), 0});
    workspace.asked.push_back({head, word, 0});
  }
  if (!relations_mark_pps_) return found;
  const RelationRows rows = relation_logits(scores, workspace);
  for (int i = 0; i < std::ssize(found); ++i) {
    found[i][1] = std::log(share_of(rows[i], labeller_.relations(), attaches_pp) + 1e-9f);
  }
  return found;
}

}  // namespace pparc::runtime
