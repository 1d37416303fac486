#include "runtime/network.hpp"

#include "runtime/encoders/recurrent.hpp"
#include "runtime/encoders/transformer.hpp"

namespace pparc::runtime {
namespace {

Scheme read_scheme(const NamedArrays& arrays) {
  const auto names = [&](const std::string& name) {
    const auto views = arrays.strings(name);
    return std::vector<std::string>(views.begin(), views.end());
  };
  Scheme scheme;
  scheme.tags = names("tag_names");
  scheme.fine_tags = names("fine_tag_names");
  scheme.relations = names("relation_names");
  scheme.supersenses = names("supersense_names");
  if (arrays.has("feature_names")) scheme.features = names("feature_names");
  if (arrays.has("languages")) scheme.languages = names("languages");
  for (const int32_t number : arrays.integers("tag_classes", std::ssize(scheme.tags))) {
    scheme.tag_classes.push_back(static_cast<WordClass>(number));
  }
  const auto convention = arrays.integers("convention", 2);
  scheme.convention = {convention[0] != 0, convention[1] != 0};
  scheme.usages = read_usages(arrays, scheme);
  return scheme;
}

Decoder read_decoder(const NamedArrays& arrays, const Kernels& kernels) {
  Scheme scheme = read_scheme(arrays);
  const auto n_relations = static_cast<int>(scheme.relations.size());
  const QuantisedMatrix matrix = arrays.matrix("relations", n_relations);
  RelationLayer layer{std::vector<float>(static_cast<size_t>(n_relations) * matrix.width),
                      arrays.floats("relations.bias", n_relations), matrix.width};
  for (int row = 0; row < n_relations; ++row) {
    matrix.add_row(row, &layer.weights[static_cast<size_t>(row) * matrix.width]);
  }
  return {std::move(scheme), layer, kernels};
}

std::unique_ptr<Encoder> read_encoder(const NamedArrays& arrays, const Scheme& scheme,
                                      const Kernels& kernels) {
  if (arrays.has("attention_heads")) return std::make_unique<TransformerEncoder>(arrays, kernels);
  return std::make_unique<RecurrentEncoder>(arrays, static_cast<int>(scheme.tags.size()),
                                            static_cast<int>(scheme.fine_tags.size()), kernels);
}

}  // namespace

Network::Network(const NamedArrays& arrays, const Kernels& kernels)
    : decoder(read_decoder(arrays, kernels)),
      encoder(read_encoder(arrays, scheme(), kernels)),
      output_layers(arrays, encoder->width(), decoder, kernels),
      feature_decoder(arrays, scheme()),
      lemmatiser(arrays.has("lemma_keys") ? std::optional(Lemmatiser(arrays)) : std::nullopt),
      corrections(arrays, static_cast<int>(scheme().supersenses.size())) {}

}  // namespace pparc::runtime
