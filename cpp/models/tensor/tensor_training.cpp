// The tensor's gradient.
//
// A batch makes a matrix M for each type and position, several megabytes in all, and uses each only
// a few times. So M is made and used a few rows (values of m) at a time, within the cache. Threads
// divide the rows of M too, not the examples: each then reads and updates its own part of W, and
// they exchange nothing but the scores.
#include "models/tensor/tensor_architecture.hpp"

namespace pparc {
namespace {

constexpr Index kMostMatrixRows = 36;

}  // namespace

class TensorArchitecture::Step {
 public:
  // `examples` must be sorted by type.
  Step(const TensorArchitecture& model, const PPBatch& phrases, const PrepositionTypes& types,
       Examples examples, Parameters parameters, float dropout, Worker& worker)
      : batch(phrases, examples, model.shape_.n_positions),
        scores(worker.scratch.take(1, batch.size()).data()),
        model_(model),
        shape_(model.shape_),
        phrases_(phrases),
        types_(types),
        examples_(examples),
        parameters_(parameters),
        worker_(worker),
        head_dropout_(dropout, worker.common_random),
        object_dropout_(dropout, worker.common_random),
        is_relearning_(model.shifts_.rows > 0),
        width_(round_up(shape_.head_width, kCacheLine)),
        own_(worker.group.share(shape_.object_width, worker.thread)),
        heads_(worker.scratch.take(batch.size(), width_)),
        objects_(worker.scratch.take(batch.size(), own_.second - own_.first)),
        projected_(worker.scratch.take(batch.size(), width_)),
        object_grads_(worker.scratch.zeros(is_relearning_ ? batch.size() : 0, shape_.object_width)),
        all_objects_(worker.scratch.take(std::ssize(examples), shape_.object_width)),
        vectors_(worker.scratch.take(types.vectors.rows(), shape_.preposition_width)),
        matrices_(worker.scratch.take(std::min(types.vectors.rows(), std::ssize(examples)),
                                      kMostMatrixRows * width_)) {
    model.write_objects(phrases, types, examples, parameters, object_dropout_, all_objects_);
    for (Index position = 0; position < shape_.n_positions; ++position) forward(position);
    worker.group.sum(worker.thread, {scores, scores + batch.size()});
  }

  // `scores` must now hold gradients.
  void backward() {
    for (Index position = shape_.n_positions - 1; position >= 0; --position) backward(position);
    for (Index row = 0; is_relearning_ && row < batch.size(); ++row) {
      const int32_t owner = batch.owners[row];
      const auto relearn = [&](int32_t word, float* grad, DropoutMask dropout, Index place) {
        simd::scale(grad, shape_.dim, scores[row]);
        dropout.apply(grad, shape_.dim, place);
        phrases_.words.backward(word, grad, worker_.gradient, model_.shifts_);
      };
      relearn(phrases_.heads[batch.candidates[row]], row_of(projected_, row), head_dropout_,
              row * shape_.head_width);
      relearn(phrases_.objects[examples_[owner]], row_of(object_grads_, row), object_dropout_,
              owner * shape_.object_width);
    }
  }

  const CandidateRows batch;
  float* const scores;

 private:
  using Rows = Eigen::Map<Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;

  // Candidates of one position whose PPs have one type.
  struct TypeRun {
    int32_t type;
    Index first, count;
  };

  // Sets `runs_`, and a row of `vectors_` for each.
  void find_runs(Index position) {
    runs_.clear();
    for (Index row = batch.starts[position]; row < batch.starts[position + 1]; ++row) {
      const int32_t type = types_.of_phrase[examples_[batch.owners[row]]];
      if (runs_.empty() || runs_.back().type != type) {
        std::copy_n(&types_.vectors(type, 0), vectors_.cols(), row_of(vectors_, runs_.size()));
        runs_.push_back({type, row, 0});
      }
      ++runs_.back().count;
    }
  }

  // Calls visit(first, count) for even parts of this thread's rows of M.
  template <class Visit>
  void for_each_part(Visit visit) const {
    const Index size = own_.second - own_.first;
    const Index parts = round_up(size, kMostMatrixRows) / kMostMatrixRows;
    for (Index part = 0; part < parts; ++part) {
      const Index first = size * part / parts;
      visit(own_.first + first, size * (part + 1) / parts - first);
    }
  }

  // The contraction that makes `count` rows of each run's M.
  Contraction contraction(Index count) const {
    return {{vectors_.data(), std::ssize(runs_), vectors_.cols()}, count, shape_.head_width};
  }

  // The present part of one run's M.
  Rows matrix_of(Index run, Index count) const {
    return {row_of(matrices_, run), count, shape_.head_width, Eigen::OuterStride(width_)};
  }

  void forward(Index position) {
    const Index begin = batch.starts[position], end = batch.starts[position + 1];
    if (begin == end) return;
    for (Index row = begin; row < end; ++row) {
      batch.prefetch_ahead(phrases_, row);
      model_.write_head(phrases_, batch.candidates[row], parameters_, row_of(heads_, row));
      head_dropout_.apply(row_of(heads_, row), shape_.dim, row * shape_.head_width);
      std::copy_n(row_of(all_objects_, batch.owners[row]) + own_.first, objects_.cols(),
                  row_of(objects_, row));
    }
    // Only relearning needs m · M again, so otherwise each position reuses the same memory.
    const Index skipped = is_relearning_ ? 0 : begin;
    std::fill(row_of(projected_, begin - skipped), row_of(projected_, end - skipped), 0.f);
    find_runs(position);
    for_each_part([&](Index first, Index count) {
      contraction(count).forward(
          model_.slices(parameters_[model_.weights_].data(), first, position * shape_.head_width),
          {matrices_.data(), matrices_.cols(), width_});
      for (Index r = 0; const TypeRun& run : runs_) {
        const Rows matrix = matrix_of(r++, count);
        add_product(objects_.block(run.first, first - own_.first, run.count, count), matrix,
                    projected_.block(run.first - skipped, 0, run.count, shape_.head_width));
        if (!is_relearning_) continue;
        multiply(heads_.block(run.first, 0, run.count, shape_.head_width), matrix.transpose(),
                 object_grads_.block(run.first, first, run.count, count));
      }
    });
    for (Index row = begin; row < end; ++row) {
      scores[row] =
          simd::dot(row_of(projected_, row - skipped), row_of(heads_, row), shape_.head_width);
    }
  }

  void backward(Index position) {
    const auto grads = [&](Index m) {
      float* const all = worker_.gradient[model_.weights_].data();
      return model_.slices(all, m, position * shape_.head_width);
    };
    if (batch.count(position) == 0) {
      for (Index m = own_.first; m < own_.second; ++m) {
        for (Index j = 0; j < shape_.preposition_width; ++j) {
          std::fill_n(grads(m).row(j, 0), shape_.head_width, 0.f);
        }
      }
      return;
    }
    for (Index row = batch.starts[position]; row < batch.starts[position + 1]; ++row) {
      simd::scale(row_of(heads_, row), shape_.head_width, scores[row]);
    }
    find_runs(position);
    for_each_part([&](Index first, Index count) {
      for (Index r = 0; const TypeRun& run : runs_) {
        multiply(objects_.block(run.first, first - own_.first, run.count, count).transpose(),
                 heads_.block(run.first, 0, run.count, shape_.head_width), matrix_of(r++, count));
      }
      worker_.sharded_squares +=
          contraction(count).backward({matrices_.data(), matrices_.cols(), width_}, grads(first));
    });
  }

  const TensorArchitecture& model_;
  const Shape& shape_;
  const PPBatch& phrases_;
  const PrepositionTypes& types_;
  Examples examples_;
  Parameters parameters_;
  Worker& worker_;
  DropoutMask head_dropout_, object_dropout_;
  bool is_relearning_;
  Index width_;                  // of a head, padded
  std::pair<Index, Index> own_;  // this thread's rows of M
  // Per candidate: h, this thread's part of m, and its parts of m · M and M · h.
  Dense heads_, objects_, projected_, object_grads_;
  Dense all_objects_;         // per example: m
  Dense vectors_, matrices_;  // per run: p, and a part of M or of its gradient
  std::vector<TypeRun> runs_;
};

class TensorArchitecture::Training final : public Objective {
 public:
  Training(const TensorArchitecture& model, const PPBatch& phrases, const PrepositionTypes& types,
           Loss loss, float dropout)
      : model_(model), phrases_(phrases), types_(types), loss_(loss), dropout_(dropout) {}

  const Layout& layout() const override { return model_.layout_; }
  Index n_examples() const override { return phrases_.size(); }

  double accumulate(Examples batch, Parameters parameters, Worker& worker) const override {
    Indices examples;
    for (const Indices& group : types_.group(batch)) {
      examples.insert(examples.end(), group.begin(), group.end());
    }
    Step step(model_, phrases_, types_, examples, parameters, dropout_, worker);
    const double loss = step.batch.differentiate(phrases_, examples, loss_, step.scores);
    step.backward();
    return worker.thread == 0 ? loss : 0;
  }

 private:
  const TensorArchitecture& model_;
  const PPBatch& phrases_;
  const PrepositionTypes& types_;
  Loss loss_;
  float dropout_;
};

std::unique_ptr<Objective> TensorArchitecture::objective(const PPBatch& phrases,
                                                         const PrepositionTypes& types, Loss loss,
                                                         float dropout) const {
  return std::make_unique<Training>(*this, phrases, types, loss, dropout);
}

}  // namespace pparc
