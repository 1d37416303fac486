#include "models/composition/composition_architecture.hpp"

#include "simd/dropout.hpp"
#include "simd/product.hpp"

namespace pparc {
namespace {

constexpr Index kScoredAtOnce = 480;
constexpr Index kStripRows = 48;  // inputs are gathered, multiplied and dropped within the cache

// outputs = tanh(inputs · weights + bias)
template <class Rows>
void layer(Factor inputs, Factor weights, const float* bias, Rows outputs) {
  multiply(inputs, weights, outputs, bias);
  simd::tanh(outputs.data(), outputs.size());
}

}  // namespace

struct CompositionArchitecture::Layers {
  // The weights are packed if there is `packing` to hold them.
  Layers(const CompositionArchitecture& model, Parameters parameters, Scratch* packing = nullptr)
      : bottom(parameters[model.bottom_]) {
    const auto ready = [&](Factor factor) { return packing ? packed(factor, *packing) : factor; };
    if (model.shape_.form >= PhraseForm::composed) bottom = ready(bottom);
    for (Index first = 0; first < model.top_.rows; first += model.top_inputs_) {
      tops.push_back(ready(parameters[model.top_].middleRows(first, model.top_inputs_)));
    }
  }

  Factor bottom;
  std::vector<Factor> tops;
};

// One trip through the network for some phrases, and back if asked.
class CompositionArchitecture::Pass {
 public:
  Pass(const CompositionArchitecture& model, const PPBatch& phrases, Examples examples,
       Parameters parameters, const Layers& layers, Scratch& scratch,
       DropoutMask bottom_dropout = {}, DropoutMask top_dropout = {})
      : batch(phrases, examples, model.shape_.n_positions),
        scores(scratch.take(1, batch.size()).data()),
        model_(model),
        phrases_(phrases),
        examples_(examples),
        parameters_(parameters),
        scratch_(scratch),
        bottom_dropout_(bottom_dropout),
        top_dropout_(top_dropout),
        width_(model.width_),
        is_composed_(model.shape_.form >= PhraseForm::composed),
        sources_(scratch.take(std::ssize(examples), is_composed_ ? width_ : 2 * width_)),
        hidden_(scratch.take(batch.size(), width_)) {
    forward_bottom(layers.bottom);
    const Dense strip = scratch.take(kStripRows, model.top_inputs_);
    for (Index position = 0; position < model.shape_.n_positions; ++position) {
      forward_top(position, layers.tops[position], strip);
    }
  }

  // `scores` must now hold gradients. Rows with none are skipped: under the hinge loss, that is all
  // but two rows of each phrase that violates the margin.
  void backward(Gradient& gradient) {
    const Index phrase_width = model_.top_inputs_ - model_.head_width_;
    Dense phrase_grads = scratch_.take(std::ssize(examples_), phrase_width);
    std::vector<bool> reached(examples_.size());
    for (Index position = model_.shape_.n_positions - 1; position >= 0; --position) {
      const Scratch::Scope temporaries(scratch_);
      backward_top(position, gradient, phrase_grads, reached);
    }
    Indices owners;
    for (int32_t owner = 0; owner < std::ssize(examples_); ++owner) {
      if (reached[owner]) owners.push_back(owner);
    }
    if (is_composed_) return backward_bottom(owners, phrase_grads, gradient);
    for (const int32_t owner : owners) {
      const float* end = row_of(phrase_grads, owner) + phrase_width;
      relearn(phrases_.objects[examples_[owner]], end - width_, gradient);
      if (phrase_width > width_) {
        relearn(phrases_.prepositions[examples_[owner]], end - 2 * width_, gradient);
      }
    }
  }

  const CandidateRows batch;
  float* const scores;

 private:
  void write(Index word, const BinaryFeatures& bits, Index bits_row, float* to) const {
    phrases_.words.write(word, parameters_, model_.shifts_, to);
    bits.write(bits_row, to + model_.shape_.dim);
  }

  void relearn(Index word, const float* grad, Gradient& gradient) const {
    phrases_.words.backward(word, grad, gradient, model_.shifts_);
  }

  // The two layers' inputs are not kept. The backward pass needs few, and writes those again.
  void write_pair(Index owner, float* pair) const {
    const int32_t phrase = examples_[owner];
    write(phrases_.prepositions[phrase], phrases_.preposition_bits, phrase, pair);
    write(phrases_.objects[phrase], phrases_.object_bits, phrase, pair + width_);
    if (is_composed_) bottom_dropout_.apply(pair, 2 * width_, owner * 2 * width_);
  }

  void write_input(Index row, float* input) const {
    const Index phrase_width = model_.top_inputs_ - model_.head_width_;
    const int32_t candidate = batch.candidates[row];
    write(phrases_.heads[candidate], phrases_.head_bits, candidate, input);
    if (model_.shape_.next_word) {
      phrases_.words.write(phrases_.nexts[candidate], parameters_, model_.shifts_, input + width_);
    }
    std::copy_n(row_of(sources_, batch.owners[row] + 1) - phrase_width, phrase_width,
                input + model_.head_width_);
  }

  void forward_bottom(Factor weights) {
    const Dense strip = scratch_.take(kStripRows, 2 * width_);
    for (Index first = 0; first < sources_.rows(); first += kStripRows) {
      const Index count = std::min(kStripRows, sources_.rows() - first);
      for (Index owner = first; owner < first + count; ++owner) {
        const Index coming = std::min(owner + WordInputs::kPrefetchDistance, sources_.rows() - 1);
        phrases_.words.prefetch(phrases_.objects[examples_[coming]]);
        write_pair(owner, is_composed_ ? row_of(strip, owner - first) : row_of(sources_, owner));
      }
      if (!is_composed_) continue;
      layer(strip.topRows(count), weights, parameters_.row(model_.bottom_bias_, 0),
            sources_.middleRows(first, count));
    }
  }

  void forward_top(Index position, Factor weights, Dense strip) {
    const Index end = batch.starts[position + 1];
    for (Index first = batch.starts[position]; first < end; first += kStripRows) {
      const Index count = std::min(kStripRows, end - first);
      for (Index row = first; row < first + count; ++row) {
        batch.prefetch_ahead(phrases_, row);
        write_input(row, row_of(strip, row - first));
      }
      top_dropout_.apply(strip.data(), count * strip.cols(), first * strip.cols());
      layer(strip.topRows(count), weights, parameters_.row(model_.top_bias_, position),
            hidden_.middleRows(first, count));
      for (Index row = first; row < first + count; ++row) {
        scores[row] = simd::dot(row_of(hidden_, row), parameters_.row(model_.output_, 0), width_);
      }
    }
  }

  void backward_top(Index position, Gradient& gradient, Dense phrase_grads,
                    std::vector<bool>& reached) {
    Indices rows;
    for (int32_t row = batch.starts[position]; row < batch.starts[position + 1]; ++row) {
      if (scores[row] != 0) rows.push_back(row);
    }
    const Index count = std::ssize(rows), size = model_.top_inputs_;
    Dense inputs = scratch_.take(count, size), grads = scratch_.take(count, width_);
    for (Index i = 0; i < count; ++i) {
      const float* hidden = row_of(hidden_, rows[i]);
      write_input(rows[i], row_of(inputs, i));
      top_dropout_.apply(row_of(inputs, i), size, rows[i] * size);
      simd::add(gradient.row(model_.output_, 0), hidden, width_, scores[rows[i]]);
      simd::tanh_backward(hidden, parameters_.row(model_.output_, 0), scores[rows[i]],
                          row_of(grads, i), width_);
      simd::add(gradient.row(model_.top_bias_, position), row_of(grads, i), width_);
    }
    add_product(inputs.transpose(), grads, gradient[model_.top_].middleRows(position * size, size));

    // The head's half of the input needs a gradient only when vectors are relearned.
    const bool relearning = model_.shifts_.rows > 0;
    if (!relearning && !is_composed_) return;
    const Index skipped = relearning ? 0 : model_.head_width_, needed = size - skipped;
    multiply(grads,
             parameters_[model_.top_].middleRows(position * size + skipped, needed).transpose(),
             inputs.rightCols(needed));
    for (Index i = 0; i < count; ++i) {
      float* grad = row_of(inputs, i);
      const int32_t owner = batch.owners[rows[i]], candidate = batch.candidates[rows[i]];
      top_dropout_.apply(grad + skipped, needed, rows[i] * size + skipped);
      if (!reached[owner]) std::fill_n(row_of(phrase_grads, owner), phrase_grads.cols(), 0.f);
      reached[owner] = true;
      simd::add(row_of(phrase_grads, owner), grad + model_.head_width_, phrase_grads.cols());
      relearn(phrases_.heads[candidate], grad, gradient);
      if (model_.shape_.next_word) relearn(phrases_.nexts[candidate], grad + width_, gradient);
    }
  }

  void backward_bottom(const Indices& owners, Dense phrase_grads, Gradient& gradient) {
    const Index count = std::ssize(owners), size = 2 * width_;
    Dense pairs = scratch_.take(count, size), grads = scratch_.take(count, width_);
    for (Index i = 0; i < count; ++i) {
      write_pair(owners[i], row_of(pairs, i));
      simd::tanh_backward(row_of(sources_, owners[i]), row_of(phrase_grads, owners[i]), 1,
                          row_of(grads, i), width_);
      simd::add(gradient.row(model_.bottom_bias_, 0), row_of(grads, i), width_);
    }
    add_product(pairs.transpose(), grads, gradient[model_.bottom_]);
    if (model_.shifts_.rows == 0) return;
    multiply(grads, parameters_[model_.bottom_].transpose(), pairs);
    for (Index i = 0; i < count; ++i) {
      float* grad = row_of(pairs, i);
      bottom_dropout_.apply(grad, size, owners[i] * size);
      relearn(phrases_.prepositions[examples_[owners[i]]], grad, gradient);
      relearn(phrases_.objects[examples_[owners[i]]], grad + width_, gradient);
    }
  }

  const CompositionArchitecture& model_;
  const PPBatch& phrases_;
  Examples examples_;
  Parameters parameters_;
  Scratch& scratch_;
  DropoutMask bottom_dropout_, top_dropout_;
  Index width_;
  bool is_composed_;
  Dense sources_;  // per phrase: its composition, or else its pair
  Dense hidden_;   // per row of the batch
};

class CompositionArchitecture::Training final : public Objective {
 public:
  Training(const CompositionArchitecture& model, const PPBatch& phrases, Loss loss, float dropout)
      : model_(model), phrases_(phrases), loss_(loss), dropout_(dropout) {}

  const Layout& layout() const override { return model_.layout_; }
  Index n_examples() const override { return phrases_.size(); }

  double accumulate(Examples batch, Parameters parameters, Worker& worker) const override {
    const auto [first, last] = worker.group.share(std::ssize(batch), worker.thread);
    const Examples examples = batch.subspan(first, last - first);
    const DropoutMask bottom(dropout_, worker.random), top(dropout_, worker.random);
    const Layers layers(model_, parameters,
                        gains_by_packing(model_.width_) ? &worker.scratch : nullptr);
    Pass pass(model_, phrases_, examples, parameters, layers, worker.scratch, bottom, top);
    const double loss = pass.batch.differentiate(phrases_, examples, loss_, pass.scores);
    pass.backward(worker.gradient);
    return loss;
  }

 private:
  const CompositionArchitecture& model_;
  const PPBatch& phrases_;
  Loss loss_;
  float dropout_;
};

CompositionArchitecture::CompositionArchitecture(Shape shape)
    : shape_(shape),
      width_(shape.dim + shape.n_bits),
      head_width_(width_ + (shape.next_word ? shape.dim : 0)),
      top_inputs_(head_width_ + (shape.form == PhraseForm::pair ? 2 : 1) * width_) {
  top_ = bottom_ = layout_.matrix("top", shape.n_positions * top_inputs_, width_);
  top_bias_ = bottom_bias_ = layout_.matrix("top_bias", shape.n_positions, width_);
  if (shape.form == PhraseForm::composed) {
    bottom_ = layout_.matrix("bottom", 2 * width_, width_);
    bottom_bias_ = layout_.matrix("bottom_bias", 1, width_);
  }
  output_ = layout_.matrix("output", 1, width_);
  shifts_ = layout_.table("shifts", shape.n_relearned, shape.dim);
}

void CompositionArchitecture::score(const PPBatch& phrases, Parameters parameters, float* scores,
                                    int threads, const Poll& poll) const {
  Scratch shared;
  const Layers layers(*this, parameters, &shared);
  std::vector<Scratch> scratches(threads);
  parallel_for(phrases.size(), kScoredAtOnce, threads, poll,
               [&](int thread, Index begin, Index end) {
                 const Indices examples = range(begin, end);
                 scratches[thread].reset();
                 const Pass pass(*this, phrases, examples, parameters, layers, scratches[thread]);
                 for (Index row = 0; row < pass.batch.size(); ++row) {
                   scores[pass.batch.candidates[row]] = pass.scores[row];
                 }
               });
}

std::unique_ptr<Objective> CompositionArchitecture::objective(const PPBatch& phrases, Loss loss,
                                                              float dropout) const {
  return std::make_unique<Training>(*this, phrases, loss, dropout);
}

}  // namespace pparc
