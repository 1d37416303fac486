#include "models/tensor/tensor_network.hpp"

#include "math/dropout.hpp"

namespace pparc {
namespace {

constexpr Index kScoredAtOnce = 240;

// Examples grouped by their preposition's type; only the types that occur.
struct Groups {
  Groups(const PrepositionTypes& all, Examples examples) {
    std::vector<Indices> of_type(all.vectors.rows());
    for (const int32_t example : examples) of_type[all.of_phrase[example]].push_back(example);
    for (int32_t type = 0; type < std::ssize(of_type); ++type) {
      if (of_type[type].empty()) continue;
      types.push_back(type);
      members.push_back(std::move(of_type[type]));
    }
    vectors = all.vectors(types, Eigen::all);
  }

  Indices types;
  std::vector<Indices> members;
  Matrix vectors;
};

}  // namespace

// Scores phrases that share a preposition's type, and so a matrix M.
class TensorNetwork::Pass {
 public:
  Pass(const TensorNetwork& model, const PPBatch& phrases, const PrepositionTypes& types,
       Examples examples, const float* matrix, Parameters parameters, Scratch& scratch,
       Dropout head_dropout = {}, Dropout object_dropout = {})
      : batch(phrases, examples, model.shape_.n_positions),
        scores(scratch.take(1, batch.size()).data()),
        model_(model),
        shape_(model.shape_),
        phrases_(phrases),
        examples_(examples),
        head_dropout_(head_dropout),
        object_dropout_(object_dropout),
        matrix_(matrix, shape_.object_width, model.weights_.cols),
        heads_(scratch.take(batch.size(), shape_.head_width)),
        objects_(scratch.take(shape_.rank > 0 ? 0 : batch.size(), shape_.object_width)),
        projected_(scratch.take(batch.size(), shape_.rank > 0 ? shape_.rank : shape_.head_width)) {
    const Dense objects = read_objects(types, parameters, scratch);
    read_heads(parameters);
    shape_.rank > 0 ? score_factored(objects, parameters, scratch) : score_whole(objects);
  }

  // `scores` must now hold gradients. Writes the gradient of M, which may take M's place.
  void backward(Dense matrix_grad, Gradient& gradient, Scratch& scratch) {
    const Index width = shape_.head_width;
    const bool relearning = model_.shifts_.rows > 0;
    Dense object_grads = scratch.take(relearning ? batch.size() : 0, shape_.object_width);
    for (Index row = 0; row < batch.size(); ++row) heads_.row(row) *= scores[row];
    for (Index position = 0; position < shape_.n_positions; ++position) {
      const Index first = batch.starts[position], count = batch.count(position);
      const auto heads = heads_.middleRows(first, count);
      if (relearning) {
        multiply(heads, matrix_.middleCols(position * width, width).transpose(),
                 object_grads.middleRows(first, count));
      }
      multiply(objects_.middleRows(first, count).transpose(), heads,
               matrix_grad.middleCols(position * width, width));
    }
    for (Index row = 0; relearning && row < batch.size(); ++row) {
      const int32_t member = batch.members[row];
      projected_.row(row) *= scores[row];
      head_dropout_.apply(row_of(projected_, row), shape_.dim, row * width);
      object_dropout_.apply(row_of(object_grads, row), shape_.dim, member * shape_.object_width);
      phrases_.words.backward(phrases_.heads[batch.candidates[row]], row_of(projected_, row),
                              gradient, model_.shifts_);
      phrases_.words.backward(phrases_.objects[examples_[member]], row_of(object_grads, row),
                              gradient, model_.shifts_);
    }
  }

  const CandidateRows batch;
  float* const scores;

 private:
  Dense read_objects(const PrepositionTypes& types, Parameters parameters, Scratch& scratch) const {
    const Index width = shape_.object_width;
    Dense objects = scratch.zeros(std::ssize(examples_), width);
    for (Index member = 0; member < objects.rows(); ++member) {
      const int32_t phrase = examples_[member];
      float* object = row_of(objects, member);
      const Index coming = std::min(member + WordVectors::kPrefetchDistance, objects.rows() - 1);
      phrases_.words.prefetch(phrases_.objects[examples_[coming]]);
      phrases_.words.write(phrases_.objects[phrase], parameters, model_.shifts_, object);
      phrases_.object_bits.write(phrase, object + width - 1 - phrases_.object_bits.width);
      object_dropout_.apply(object, width - 1, member * width);
      object[width - 1] = 1;
      simd::add(object, &types.offsets(types.of_phrase[phrase], 0), width);
    }
    return objects;
  }

  void read_heads(Parameters parameters) {
    const Index width = shape_.head_width;
    for (Index row = 0; row < batch.size(); ++row) {
      const int32_t candidate = batch.candidates[row];
      float* head = row_of(heads_, row);
      batch.prefetch_ahead(phrases_, row);
      phrases_.words.write(phrases_.heads[candidate], parameters, model_.shifts_, head);
      head_dropout_.apply(head, shape_.dim, row * width);
      phrases_.head_bits.write(candidate, head + shape_.dim);
      head[width - 1] = 1;
    }
  }

  void score_whole(Dense objects) {
    const Index width = shape_.head_width;
    for (Index position = 0; position < shape_.n_positions; ++position) {
      const Index first = batch.starts[position], count = batch.count(position);
      for (Index row = first; row < first + count; ++row) {
        std::copy_n(row_of(objects, batch.members[row]), objects.cols(), row_of(objects_, row));
      }
      multiply(objects_.middleRows(first, count), matrix_.middleCols(position * width, width),
               projected_.middleRows(first, count));
      for (Index row = first; row < first + count; ++row) {
        scores[row] = simd::dot(row_of(projected_, row), row_of(heads_, row), width);
      }
    }
  }

  // Both sides go down to `rank` numbers, and meet there.
  void score_factored(Dense objects, Parameters parameters, Scratch& scratch) {
    const Index width = shape_.head_width;
    Dense reduced = scratch.take(objects.rows(), shape_.rank);
    multiply(objects, matrix_, reduced);
    for (Index position = 0; position < shape_.n_positions; ++position) {
      const Index first = batch.starts[position], count = batch.count(position);
      multiply(heads_.middleRows(first, count),
               parameters[model_.right_].middleRows(position * width, width),
               projected_.middleRows(first, count));
    }
    for (Index row = 0; row < batch.size(); ++row) {
      scores[row] =
          simd::dot(row_of(projected_, row), row_of(reduced, batch.members[row]), shape_.rank);
    }
  }

  const TensorNetwork& model_;
  const Shape& shape_;
  const PPBatch& phrases_;
  Examples examples_;
  Dropout head_dropout_, object_dropout_;
  ConstDense matrix_;
  Dense heads_, objects_, projected_;  // per row of the batch: h, m and m · M[position]
};

class TensorNetwork::Training final : public Objective {
 public:
  Training(const TensorNetwork& model, const PPBatch& phrases, const PrepositionTypes& types,
           Loss loss, float dropout)
      : model_(model), phrases_(phrases), types_(types), loss_(loss), dropout_(dropout) {}

  const Layout& layout() const override { return model_.layout_; }
  Index n_examples() const override { return phrases_.size(); }

  // Whole types, since each costs a trip through W.
  Indices share(Examples batch, int member, int members) const override {
    const std::vector<Indices> groups = Groups(types_, batch).members;
    const auto cost = [&](int32_t g) {
      return std::ssize(groups[g]) + model_.shape_.preposition_width;
    };
    Indices own;
    for (const int32_t g : balanced_share(range(0, std::ssize(groups)), member, members, cost)) {
      own.insert(own.end(), groups[g].begin(), groups[g].end());
    }
    return own;
  }

  double accumulate(Examples examples, Parameters parameters, Gradient& gradient, Random& random,
                    Scratch& scratch) const override {
    const Shape& shape = model_.shape_;
    const Groups groups(types_, examples);
    const Dense matrices = model_.contract(groups.vectors, parameters, scratch);
    Scratch brief;
    double loss = 0;
    for (Index g = 0; g < matrices.rows(); ++g, brief.reset()) {
      const Dropout heads(dropout_, random), objects(dropout_, random);
      Pass pass(model_, phrases_, types_, groups.members[g], row_of(matrices, g), parameters, brief,
                heads, objects);
      loss += pass.batch.differentiate(phrases_, groups.members[g], loss_, pass.scores);
      pass.backward({row_of(matrices, g), shape.object_width, model_.weights_.cols}, gradient,
                    brief);
    }
    Dense total(gradient[model_.weights_].data(), shape.preposition_width, matrices.cols());
    add_product(groups.vectors.transpose(), matrices, total);  // which are now their gradients
    return loss;
  }

 private:
  const TensorNetwork& model_;
  const PPBatch& phrases_;
  const PrepositionTypes& types_;
  Loss loss_;
  float dropout_;
};

TensorNetwork::TensorNetwork(Shape shape) : shape_(shape) {
  const Index columns = shape.n_positions * shape.head_width;
  weights_ = layout_.matrix("weights", shape.preposition_width * shape.object_width,
                            shape.rank > 0 ? shape.rank : columns);
  right_ = layout_.matrix("right", columns, shape.rank);
  shifts_ = layout_.table("shifts", shape.n_relearned, shape.dim);
}

Dense TensorNetwork::contract(Factor vectors, Parameters parameters, Scratch& scratch) const {
  Dense matrices = scratch.take(vectors.rows, shape_.object_width * weights_.cols);
  multiply(vectors, ConstDense(parameters[weights_].data(), vectors.cols, matrices.cols()),
           matrices);
  return matrices;
}

void TensorNetwork::score(const PPBatch& phrases, const PrepositionTypes& types,
                          Parameters parameters, float* scores, int threads,
                          const Poll& poll) const {
  const Groups groups(types, range(0, phrases.size()));
  std::vector<Scratch> scratches(threads);
  Scratch shared;

  constexpr Index kTypesAtOnce = 96;  // bounds the memory for M
  for (Index first = 0; first < groups.vectors.rows(); first += kTypesAtOnce, shared.reset()) {
    const Index count = std::min(kTypesAtOnce, groups.vectors.rows() - first);
    const Dense matrices = contract(groups.vectors.middleRows(first, count), parameters, shared);
    std::vector<std::pair<const float*, Examples>> jobs;
    for (Index g = 0; g < count; ++g) {
      for (Examples left = groups.members[first + g]; !left.empty();) {
        jobs.emplace_back(row_of(matrices, g),
                          left.first(std::min(kScoredAtOnce, std::ssize(left))));
        left = left.subspan(jobs.back().second.size());
      }
    }
    parallel_for(std::ssize(jobs), 1, threads, poll, [&](int member, Index job, Index) {
      scratches[member].reset();
      const Pass pass(*this, phrases, types, jobs[job].second, jobs[job].first, parameters,
                      scratches[member]);
      for (Index row = 0; row < pass.batch.size(); ++row) {
        scores[pass.batch.candidates[row]] = pass.scores[row];
      }
    });
  }
}

std::unique_ptr<Objective> TensorNetwork::objective(const PPBatch& phrases,
                                                    const PrepositionTypes& types, Loss loss,
                                                    float dropout) const {
  return std::make_unique<Training>(*this, phrases, types, loss, dropout);
}

}  // namespace pparc
