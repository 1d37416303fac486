#include "runtime/network/network.hpp"

#include <algorithm>

#include "runtime/network/distance.hpp"

namespace pparc::runtime {
namespace {

// The parts of the output layer, in the order of their names.
enum Output { kSource, kKey, kAsDependent, kAsHead, kTags, kFineTags, kPreposition };
std::vector<std::string> output_names() {
  return {"head_source", "head_key",  "relation_dependent", "relation_head",
          "tags",        "fine_tags", "prepositions"};
}

std::vector<std::string> names_in(const NamedArrays& arrays, const std::string& name) {
  const auto views = arrays.strings(name);
  return {views.begin(), views.end()};
}

Decoder decoder_in(const NamedArrays& arrays, const Kernels& kernels) {
  const auto convention = arrays.integers("convention", 2);
  Scheme scheme{.tags = names_in(arrays, "tag_names"),
                .fine_tags = names_in(arrays, "fine_tag_names"),
                .relations = names_in(arrays, "relation_names"),
                .tag_classes = {},
                .convention = {convention[0] != 0, convention[1] != 0}};
  for (const int32_t number : arrays.integers("tag_classes", std::ssize(scheme.tags))) {
    scheme.tag_classes.push_back(static_cast<WordClass>(number));
  }
  const auto n_relations = static_cast<int>(scheme.relations.size());
  const QuantisedMatrix matrix = arrays.matrix("relations", n_relations);
  RelationLayer layer{{}, arrays.floats("relations.bias", n_relations), matrix.width};
  for (int row = 0; row < matrix.rows; ++row) {
    for (const int8_t weight : std::span(matrix.row(row), matrix.width)) {
      layer.weights.push_back(matrix.scales[row] * weight);
    }
  }
  return {std::move(scheme), layer, kernels};
}

// Copies some columns of each row, with negative values raised to zero.
float* rectified(const float* rows, int count, int stride, int width, Buffer<float>& buffer) {
  float* to = buffer.reserve(count, width);
  for (int row = 0; row < count; ++row, rows += stride) {
    to = std::transform(rows, rows + width, to, [](float x) { return std::max(x, 0.f); });
  }
  return buffer.data();
}

}  // namespace

Network::Network(const NamedArrays& arrays, const Kernels& kernels)
    : kernels_(kernels),
      decoder_(decoder_in(arrays, kernels)),
      embedding_(arrays, static_cast<int>(decoder_.scheme().tags.size()),
                 static_cast<int>(decoder_.scheme().fine_tags.size())),
      units_(arrays.matrix("lstm0_forwards").width),
      supersenses_(names_in(arrays, "supersense_names")) {
  const auto require_size = [](int found, size_t wanted, const std::string& name) {
    NamedArrays::require(static_cast<size_t>(found) == wanted, name, "has the wrong shape");
  };
  for (std::string name = "lstm0"; layers_.empty() || arrays.has(name);
       name = "lstm" + std::to_string(layers_.size())) {
    const int inputs = layers_.empty() ? embedding_.width() : 2 * units_;
    layers_.push_back(
        {{arrays, {name}, inputs},
         {{arrays, {name + "_forwards"}, units_}, {arrays, {name + "_backwards"}, units_}}});
    require_size(layers_.back().inputs.size(0), 8 * units_, name);
    for (const Layer& layer : layers_.back().recurrent) {
      require_size(layer.size(0), 4 * units_, name);
    }
  }

  outputs_ = {arrays, output_names(), 2 * units_};
  queries_ = {arrays, {"head_query"}, outputs_.size(kSource)};
  require_size(queries_.size(0), outputs_.size(kKey) + kDistanceBuckets, "head_query");
  require_size(outputs_.size(kAsDependent), decoder_.relation_width(), "relation_dependent");
  require_size(outputs_.size(kAsHead), decoder_.relation_width(), "relation_head");
  require_size(outputs_.size(kTags), decoder_.scheme().tags.size(), "tags");
  require_size(outputs_.size(kFineTags), decoder_.scheme().fine_tags.size(), "fine_tags");
  require_size(outputs_.size(kPreposition), 1, "prepositions");
  if (!supersenses_.empty()) {
    role_hidden_ = {arrays, {"role_hidden"}, 6 * units_};
    role_outputs_ = {arrays, {"supersenses"}, role_hidden_.size(0)};
    require_size(role_outputs_.size(0), supersenses_.size(), "supersenses");
  }
}

Scores Network::scores(std::span<const InputWord> words, Workspace& workspace) const {
  const auto n = static_cast<int>(words.size());
  float* inputs = workspace.states.reserve(n, std::max(embedding_.width(), 2 * units_));
  for (const InputWord& word : words) {
    embedding_.write(word, workspace.spelling, inputs);
    inputs += embedding_.width();
  }
  for (const Lstm& lstm : layers_) run(lstm, n, workspace);
  const float* const outputs =
      outputs_.apply(kernels_, workspace.states.data(), n, workspace.scratch, workspace.outputs);
  const auto part = [&](Output output) {
    return Rows{outputs + outputs_.first(output), outputs_.stride()};
  };
  return {.size = n,
          .tags = part(kTags),
          .fine_tags = part(kFineTags),
          .prepositions = part(kPreposition),
          .arcs = {score_arcs(n, workspace), n},
          .as_dependent = part(kAsDependent),
          .as_head = part(kAsHead)};
}

// Replaces the states. Steps read the recurrent weights in turn forwards and backwards, so that
// each begins with those that the last left in the cache.
void Network::run(const Lstm& lstm, int n, Workspace& workspace) const {
  float* const states = workspace.states.data();
  const float* const inputs =
      lstm.inputs.apply(kernels_, states, n, workspace.scratch, workspace.gates);
  for (const int direction : {0, 1}) {
    float* const cells = workspace.cells.reserve(units_);
    std::fill_n(cells, units_, 0.f);
    float* state = nullptr;
    for (int step = 0; step < n; ++step) {
      const size_t half = 2 * (direction == 0 ? step : n - 1 - step) + direction;
      const float* gates = inputs + half * 4 * units_;
      if (state) {
        gates = lstm.recurrent[direction].apply(kernels_, state, 1, workspace.scratch,
                                                workspace.step_gates, gates, step % 2);
      }
      state = states + half * units_;
      kernels_.lstm_step(gates, units_, cells, state);
    }
  }
}

const float* Network::score_arcs(int n, Workspace& workspace) const {
  const float* const outputs = workspace.outputs.data();
  const int width = outputs_.size(kKey), columns = padded(n, kFloatMultiple);
  const float* const sources = rectified(outputs + outputs_.first(kSource), n, outputs_.stride(),
                                         outputs_.size(kSource), workspace.hidden);
  const Rows queries{queries_.apply(kernels_, sources, n, workspace.scratch, workspace.queries),
                     queries_.stride()};
  const Rows keys{outputs + outputs_.first(kKey), outputs_.stride()};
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
      row[head] = products[word * columns + head] + bias;
    }
    log_softmax(row);
  }
  return arcs;
}

void Network::find_supersenses(Workspace& workspace, Analysis& analysis) const {
  const auto count = static_cast<int>(analysis.pps.size());
  if (supersenses_.empty() || count == 0) return;
  const Rows states{workspace.states.data(), 2 * units_};
  float* joined = workspace.gates.reserve(count, 6 * units_);
  for (const PP& pp : analysis.pps) {
    for (const int position : {pp.preposition, pp.object, pp.best().head}) {
      joined = std::copy_n(states[position - 1], states.stride, joined);
    }
  }
  const float* hidden = role_hidden_.apply(kernels_, workspace.gates.data(), count,
                                           workspace.scratch, workspace.products);
  hidden = rectified(hidden, count, role_hidden_.stride(), role_hidden_.size(0), workspace.hidden);
  float* logits =
      role_outputs_.apply(kernels_, hidden, count, workspace.scratch, workspace.products);
  for (PP& pp : analysis.pps) {
    pp.supersenses.assign(logits, logits + supersenses_.size());
    softmax(std::span(pp.supersenses));
    logits += role_outputs_.stride();
  }
}

}  // namespace pparc::runtime
