#include "runtime/network.hpp"

#include "runtime/encoders/recurrent.hpp"
#include "runtime/encoders/transformer.hpp"

namespace pparc::runtime {
namespace {

LabelSet read_label_set(const NamedArrays& arrays) {
  const auto names = [&](const std::string& name) {
    const auto views = arrays.strings(name);
    return std::vector<std::string>(views.begin(), views.end());
  };
  LabelSet label_set;
  label_set.tags = names("tag_names");
  label_set.fine_tags = names("fine_tag_names");
  label_set.relations = names("relation_names");
  label_set.supersenses = names("supersense_names");
  if (arrays.has("feature_names")) label_set.features = names("feature_names");
  if (arrays.has("languages")) label_set.languages = names("languages");
  for (const int32_t number : arrays.integers("tag_classes", std::ssize(label_set.tags))) {
    label_set.tag_classes.push_back(static_cast<WordClass>(number));
  }
  const auto convention = arrays.integers("convention", 2);
  label_set.convention = {convention[0] != 0, convention[1] != 0};
  label_set.usages = read_usages(arrays, label_set);
  return label_set;
}

Decoder read_decoder(const NamedArrays& arrays, const Kernels& kernels) {
  LabelSet label_set = read_label_set(arrays);
  const auto n_relations = static_cast<int>(label_set.relations.size());
  const QuantisedMatrix matrix = arrays.matrix("relations", n_relations);
  RelationLayer layer{std::vector<float>(static_cast<size_t>(n_relations) * matrix.width),
                      arrays.floats("relations.bias", n_relations), matrix.width};
  for (int row = 0; row < n_relations; ++row) {
    matrix.add_row(row, &layer.weights[static_cast<size_t>(row) * matrix.width]);
  }
  return {std::move(label_set), layer, kernels};
}

std::unique_ptr<Encoder> read_encoder(const NamedArrays& arrays, const LabelSet& label_set,
                                      const Kernels& kernels) {
  if (arrays.has("attention_heads")) return std::make_unique<TransformerEncoder>(arrays, kernels);
  return std::make_unique<RecurrentEncoder>(arrays, static_cast<int>(label_set.tags.size()),
                                            static_cast<int>(label_set.fine_tags.size()), kernels);
}

}  // namespace

Network::Network(const NamedArrays& arrays, const Kernels& kernels)
    : decoder(read_decoder(arrays, kernels)),
      encoder(read_encoder(arrays, label_set(), kernels)),
      output_layers(arrays, encoder->width(), decoder, kernels),
      feature_decoder(arrays, label_set()),
      lemmatiser(arrays.has("lemma_keys") ? std::optional(Lemmatiser(arrays)) : std::nullopt),
      corrections(arrays, static_cast<int>(label_set().supersenses.size())) {}

}  // namespace pparc::runtime
