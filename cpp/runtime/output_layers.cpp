#include "runtime/output_layers.hpp"

#include "runtime/distance.hpp"

namespace pparc::runtime {
namespace {

// The layers that every word needs are applied as one. These are its parts, in the same order.
enum Output { kSource, kKey, kAsDependent, kAsHead, kTags, kFineTags, kPreposition };
std::vector<std::string> output_names() {
  return {"head_source", "head_key",  "relation_dependent", "relation_head",
          "tags",        "fine_tags", "prepositions"};
}

// Copies the first `width` columns of each row, with negative values raised to zero.
const float* rectified(Rows rows, int count, int width, Buffer<float>& buffer) {
  float* to = buffer.reserve(count, row_length(width));
  for (int row = 0; row < count; ++row) {
    to = std::transform(rows[row], rows[row] + width, to, [](float x) { return std::max(x, 0.f); });
    to = std::fill_n(to, row_length(width) - width, 0.f);
  }
  return buffer.data();
}

// Only damaged weights give a score past this limit, or one that is not a number.
float within_limits(float score) {
  constexpr float kLimit = 1e6f;
  return score > -kLimit ? std::min(score, kLimit) : -kLimit;
}

}  // namespace

OutputLayers::OutputLayers(const NamedArrays& arrays, int width, const Decoder& decoder,
                           const Kernels& kernels)
    : kernels_(kernels),
      width_(width),
      per_word_(arrays, output_names(), width, kernels),
      queries_(arrays, {"head_query"}, per_word_.size(kSource), kernels),
      n_supersenses_(decoder.label_set().supersenses.size()) {
  const LabelSet& label_set = decoder.label_set();
  queries_.require_size(per_word_.size(kKey) + kDistanceBuckets);
  per_word_.require_size(decoder.relation_width(), kAsDependent);
  per_word_.require_size(decoder.relation_width(), kAsHead);
  per_word_.require_size(label_set.tags.size(), kTags);
  per_word_.require_size(label_set.fine_tags.size(), kFineTags);
  per_word_.require_size(1, kPreposition);
  if (!label_set.features.empty()) {
    features_ = {arrays, {"features"}, width, kernels};
    features_.require_size(label_set.features.size());
  }
  if (n_supersenses_ > 0) {
    role_hidden_ = {arrays, {"role_hidden"}, 3 * width, kernels};
    supersenses_ = {arrays, {"supersenses"}, role_hidden_.size(), kernels};
    supersenses_.require_size(n_supersenses_);
  }
}

Scores OutputLayers::scores(Rows states, int n_words, Workspace& workspace) const {
  const float* const outputs =
      per_word_.apply(states[0], n_words, workspace.bytes, workspace.outputs);
  const auto part = [&](Output output) {
    return Rows{outputs + per_word_.first(output), per_word_.stride()};
  };
  return {.size = n_words,
          .tags = part(kTags),
          .fine_tags = part(kFineTags),
          .prepositions = part(kPreposition),
          .arcs = {score_arcs(n_words, workspace), n_words},
          .as_dependent = part(kAsDependent),
          .as_head = part(kAsHead)};
}

const float* OutputLayers::score_arcs(int n, Workspace& workspace) const {
  const float* const outputs = workspace.outputs.data();
  const float* const sources = rectified({outputs + per_word_.first(kSource), per_word_.stride()},
                                         n, per_word_.size(kSource), workspace.hidden);
  const Rows queries{queries_.apply(sources, n, workspace.bytes, workspace.queries),
                     queries_.stride()};

  const Rows keys{outputs + per_word_.first(kKey), per_word_.stride()};
  const int width = per_word_.size(kKey), columns = row_length(n);
  float* const transposed = workspace.keys.reserve(width, columns);
  for (int word = 0; word < n; ++word) {
    for (int i = 0; i < width; ++i) transposed[i * columns + word] = std::max(keys[word][i], 0.f);
  }
  float* const products = workspace.products.reserve(n, columns);
  kernels_.multiply_floats(queries[0], n, queries.stride, transposed, width, columns, products);

  float* const arcs = workspace.arcs.reserve(n, n);
  for (int word = 0; word < n; ++word) {
    const std::span row(arcs + word * n, n);
    for (int head = 0; head < n; ++head) {
      const float bias = queries[word][width + distance_bucket(head - word)];
      row[head] = within_limits(products[word * columns + head] + bias);
    }
    log_softmax(row);
  }
  return arcs;
}

void OutputLayers::find_supersenses(Rows states, Workspace& workspace, std::vector<PP>& pps) const {
  const auto count = static_cast<int>(pps.size());
  if (n_supersenses_ == 0 || count == 0) return;
  float* joined = workspace.joined.reserve(count, row_length(3 * width_));
  for (const PP& pp : pps) {
    for (const int position : {pp.preposition, pp.object, pp.best().head}) {
      joined = std::copy_n(states[position - 1], width_, joined);
    }
    joined = std::fill_n(joined, row_length(3 * width_) - 3 * width_, 0.f);
  }
  const float* hidden =
      role_hidden_.apply(workspace.joined.data(), count, workspace.bytes, workspace.products);
  hidden = rectified({hidden, role_hidden_.stride()}, count, role_hidden_.size(), workspace.hidden);
  const float* logits = supersenses_.apply(hidden, count, workspace.bytes, workspace.products);
  for (PP& pp : pps) {
    pp.supersenses.assign(logits, logits + n_supersenses_);
    softmax(std::span(pp.supersenses));
    logits += supersenses_.stride();
  }
}

const float* OutputLayers::feature_logits(const float* state, Workspace& workspace) const {
  return features_.apply(state, 1, workspace.bytes, workspace.products);
}

}  // namespace pparc::runtime
