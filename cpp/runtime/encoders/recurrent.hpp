// A bidirectional LSTM in 8 bits. models/context/recurrent_architecture.hpp trains it.
#pragma once

#include "runtime/encoders/embedding.hpp"
#include "runtime/encoders/encoder.hpp"
#include "runtime/layer.hpp"

namespace pparc::runtime {

class RecurrentEncoder final : public Encoder {
 public:
  // The arrays must outlive it. The counts are those of the tags that a word may be given.
  RecurrentEncoder(const NamedArrays& arrays, int n_tags, int n_fine_tags, const Kernels& kernels);

  std::unique_ptr<Worker> new_worker() const override;
  int width() const override { return 2 * units_; }

  // It reads one sentence at a time, so a larger group would gain nothing.
  int words_at_once() const override { return 48; }

 private:
  class RecurrentWorker;

  struct Lstm {
    Layer inputs, recurrent[2];
  };

  const Kernels& kernels_;
  Embedding embedding_;
  int units_;
  std::vector<Lstm> layers_;
};

}  // namespace pparc::runtime
