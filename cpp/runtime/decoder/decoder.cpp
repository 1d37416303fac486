// The decoder's tags, scores of relations, and trees. finding_pps.cpp has the rest of the decoder.
#include "runtime/decoder/decoder.hpp"

#include <utility>

namespace pparc::runtime {
namespace {

constexpr float kLeastArc = -46;  // log 1e-20
// The bonus for an arc of a PP. It outweighs the few other arcs that must give way to it.
constexpr float kForced = 1e3f;
// The bonus for an arc that the caller has pinned. It outweighs the arcs of all the PPs together.
constexpr float kPinned = 1e7f;

// A treebank without relations still gets labelled trees.
std::vector<std::string> or_unlabelled(const std::vector<std::string>& relations) {
  return relations.empty() ? std::vector<std::string>{"root", "dep"} : relations;
}

void choose_labels(Rows logits, int words, size_t n_labels, std::vector<int>& labels) {
  labels.clear();
  for (int word = 0; n_labels > 0 && word < words; ++word) {
    const float* const row = logits[word];
    labels.push_back(static_cast<int>(std::max_element(row, row + n_labels) - row));
  }
}

// Gives each word its best head, and says whether they make a tree.
bool decode_greedily(const Scores& scores, Tree& tree) {
  int roots = 0;
  for (int word = 1; word <= scores.size; ++word) {
    const float* const row = scores.arcs[word - 1];
    const int head = static_cast<int>(std::max_element(row, row + scores.size) - row) + 1;
    if (head != word && tree.dominates(word, head)) return false;
    tree[word].head = head == word ? 0 : head;
    roots += head == word;
  }
  return roots == 1;
}

}  // namespace

Decoder::Decoder(LabelSet label_set, const RelationLayer& layer, const Kernels& kernels)
    : label_set_(std::move(label_set)),
      labeller_(or_unlabelled(label_set_.relations)),
      relations_mark_pps_(label_set_.convention.attaches_objects &&
                          std::ranges::any_of(labeller_.relations(), &Relation::attaches_pp)),
      width_(layer.width),
      stride_(padded(static_cast<int>(labeller_.relations().size()), kFloatMultiple)),
      bias_(layer.bias),
      kernels_(kernels) {
  for (const std::string& tag : label_set_.tags) universal_tags_.push_back(upos_named(tag));
  float* const weights = weights_.reserve(width_, stride_);
  for (size_t i = 0; i < layer.weights.size(); ++i) {
    weights[i % width_ * stride_ + i / width_] = layer.weights[i];
  }
  bias_.resize(stride_);
}

void Decoder::tag(const InputSentence& sentence, const Scores& scores, Analysis& analysis) const {
  const auto words = sentence.words;
  choose_labels(scores.tags, scores.size, label_set_.tags.size(), analysis.tags);
  choose_labels(scores.fine_tags, scores.size, label_set_.fine_tags.size(), analysis.fine_tags);
  analysis.language = sentence.language;
  analysis.tree = Tree(scores.size);
  analysis.tree.has_features = sentence.has_features;
  for (int i = 0; i < scores.size; ++i) {
    const bool is_own = !words[i].is_tagged && !analysis.tags.empty();
    TreeWord& word = analysis.tree[i + 1];
    word.word_class = is_own ? label_set_.tag_classes[analysis.tags[i]] : words[i].word_class;
    word.tag = is_own ? universal_tags_[analysis.tags[i]] : words[i].tag;
    word.features = words[i].features;
    word.is_pinned = words[i].pinned_head >= 0;
    word.head = std::max(words[i].pinned_head, 0);
  }
}

Decoder::RelationRows Decoder::relation_logits(const Scores& scores, Workspace& workspace) const {
  const auto count = static_cast<int>(workspace.asked.size());
  const RelationRows logits{workspace.logits.reserve(count, stride_), stride_,
                            labeller_.relations().size()};
  float* hidden = workspace.hidden.reserve(count, width_);
  for (const auto& [head, dependent, score] : workspace.asked) {
    if (width_ == 0) break;
    const float* const below = scores.as_dependent[dependent - 1];
    hidden = std::transform(below, below + width_, scores.as_head[(head ? head : dependent) - 1],
                            hidden, [](float a, float b) { return std::max(a + b, 0.f); });
  }
  kernels_.multiply_floats(workspace.hidden.data(), count, width_, weights_.data(), width_, stride_,
                           logits.values);
  for (int row = 0; row < count; ++row) {
    const bool is_given = width_ == 0 && !label_set_.relations.empty();
    const float* added =
        is_given ? scores.as_dependent[workspace.asked[row].dependent - 1] : bias_.data();
    for (float& logit : logits[row]) logit += *added++;
  }
  return logits;
}

// The maximum spanning tree that has both arcs of each PP. Where no tree has them all, as when two
// PPs attach to each other, the less likely PP gives way.
void Decoder::choose_heads(const Scores& scores, std::span<const PP* const> pps,
                           Workspace& workspace, Tree& tree) const {
  const int n = scores.size;
  float* const table = workspace.arcs.reserve(n, n);
  for (int word = 0; word < n; ++word) {
    std::transform(scores.arcs[word], scores.arcs[word] + n, table + word * n,
                   [](float score) { return std::max(score, kLeastArc); });
  }
  for (const PP* pp : pps) {
    const int upper = pp->upper(label_set_.convention) - 1,
              lower = pp->lower(label_set_.convention) - 1;
    table[upper * n + pp->best().head - 1] = table[lower * n + upper] =
        kForced * static_cast<float>(1 + pp->best().probability * pp->probability);
  }
  for (int word = 1; word <= n; ++word) {
    const int head = std::exchange(tree[word].head, 0);
    if (tree[word].is_pinned) table[(word - 1) * n + (head == 0 ? word : head) - 1] = kPinned;
  }
  Scores forced = scores;
  forced.arcs = {table, n};
  if (decode_greedily(forced, tree)) return;

  workspace.asked.clear();
  for (int word = 1; word <= n; ++word) {
    for (int head = 0; head <= n; ++head) {
      if (head != word) workspace.asked.push_back({head, word, forced.arc(word, head)});
    }
  }
  best_arborescence(workspace.asked, n, workspace.best_heads);
  for (int word = 1; word <= n; ++word) tree[word].head = workspace.best_heads[word];
}

void Decoder::propose_arcs(const Scores& scores, Workspace& workspace, Analysis& analysis) const {
  workspace.asked.clear();
  for (int word = 1; word <= scores.size; ++word) {
    for (const Candidate& arc : analysis.heads.emplace_back(likeliest_heads(scores, word))) {
      workspace.asked.push_back({arc.head, word, 0});
    }
  }
  const RelationRows logits = relation_logits(scores, workspace);
  const bool has_usage = analysis.language != kNoLanguage && !label_set_.usages.empty();
  const LanguageUsage* const usage = has_usage ? &label_set_.usages[analysis.language] : nullptr;
  for (int word = 0, row = 0; word < scores.size; ++word) {
    ProposedLabels& labels = analysis.labels.emplace_back();
    if (!analysis.tags.empty()) labels.tag = universal_tags_[analysis.tags[word]];
    for (const Relation*& relation : labels.relations) {
      relation = &labeller_.best(logits[row].data(), workspace.asked[row].head == 0, usage);
      ++row;
    }
  }
}

void Decoder::parse(const Scores& scores, const DecodingOptions& options, Workspace& workspace,
                    Analysis& analysis) const {
  analysis.heads.clear(), analysis.labels.clear();
  if (options.heads) propose_arcs(scores, workspace, analysis);
  if (!options.tree) return;

  Tree& tree = analysis.tree;
  std::vector<const PP*> listed;
  for (const PP& pp : analysis.pps) {
    if (pp.probability >= options.threshold) listed.push_back(&pp);
  }
  choose_heads(scores, listed, workspace, tree);

  workspace.asked.clear();
  for (int word = 1; word <= scores.size; ++word) {
    workspace.asked.push_back({tree[word].head, word, 0});
  }
  const RelationRows logits = relation_logits(scores, workspace);
  const auto prefer = [&](int word, auto suits) {
    float* logit = logits[word - 1].data();
    for (const Relation& relation : labeller_.relations())
      *logit++ -= suits(relation) ? 0 : kForced;
  };
  for (int word = 1; word <= scores.size; ++word) {
    prefer(word, [is_root = tree[word].head == 0](auto& r) { return r.is_root == is_root; });
  }
  for (const PP* pp : listed) {
    if (!relations_mark_pps_ || tree[pp->preposition].head != pp->object) continue;
    if (tree[pp->object].head == 0) continue;
    const bool is_of_verb = tree[tree[pp->object].head].word_class == WordClass::verb;
    prefer(pp->object,
           [=](auto& r) { return r.attaches_pp && !(is_of_verb && r.base == Deprel::nmod); });
    prefer(pp->preposition, [](auto& r) { return r.base == Deprel::case_; });
  }
  labeller_.label({logits.values, stride_}, tree);
  if (analysis.language != kNoLanguage && !label_set_.usages.empty()) {
    labeller_.keep_to(label_set_.usages[analysis.language], {logits.values, stride_}, tree);
  }
}

std::array<Candidate, kLikeliestHeads> likeliest_heads(const Scores& scores, int word) {
  std::array<Candidate, kLikeliestHeads> best;
  best.fill({0, -HUGE_VAL});
  for (int head = 1; head <= scores.size; ++head) {
    Candidate next{head == word ? 0 : head, scores.arcs[word - 1][head - 1]};
    if (next.probability < best.back().probability) continue;
    for (Candidate& held : best) {
      if (next.probability >= held.probability) std::swap(next, held);
    }
  }
  for (Candidate& held : best) held.probability = std::exp(static_cast<float>(held.probability));
  return best;
}

}  // namespace pparc::runtime
