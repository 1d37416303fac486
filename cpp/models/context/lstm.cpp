#include "models/context/lstm.hpp"

#include "simd/lstm_cell.hpp"
#include "simd/product.hpp"

namespace pparc {
namespace {

// The order in which words are read: the first word of every sentence, then the second, and so on.
// Longer sentences come first, so the sentences of a step are a prefix of those of the step before.
struct Schedule {
  Schedule(const Indices& starts, bool reversed) : steps{0} {
    const auto length = [&](int32_t sentence) { return starts[sentence + 1] - starts[sentence]; };
    Indices running = range(0, std::ssize(starts) - 1);
    sort_descending(running, length);
    for (int32_t time = 0;; ++time) {
      while (!running.empty() && length(running.back()) <= time) running.pop_back();
      if (running.empty()) break;
      for (const int32_t s : running) {
        words.push_back(reversed ? starts[s + 1] - 1 - time : starts[s] + time);
      }
      steps.push_back(static_cast<int32_t>(words.size()));
    }
  }

  Index size() const { return std::ssize(steps) - 1; }
  Index count(Index time) const { return time < size() ? steps[time + 1] - steps[time] : 0; }

  Indices words, steps;
};

// One direction of the LSTM. In training, its matrices have a row for each word, in the schedule's
// order. In scoring, each step overwrites the last, so that the matrices stay in the cache.
class LstmDirection {
 public:
  LstmDirection(Tape& tape, Node inputs, const Indices& rows, Node outputs, const Indices& starts,
                ParameterBlock weights, Index direction)
      : schedule_(starts, direction == 1),
        weights_(weights),
        units_(weights.rows),
        direction_(direction),
        is_kept_(tape.is_training()),
        inputs_(inputs),
        outputs_(outputs),
        gates_(tape.scratch.take(is_kept_ ? outputs.rows : schedule_.count(0), 4 * units_)),
        cells_(tape.scratch.take(gates_.rows(), units_)),
        previous_(tape.scratch.take(gates_.rows(), units_)),
        zeros_(tape.scratch.zeros(1, units_).data()) {
    for (const int32_t word : schedule_.words) input_rows_.push_back(rows[word]);
  }

  void forward(const Tape& tape) {
    const Index n = units_;
    const Factor weights = packed(tape.parameters.factor(weights_), tape.scratch);
    std::fill_n(gates_.data(), schedule_.count(0) * 4 * n, 0.f);
    std::fill_n(previous_.data(), schedule_.count(0) * n, 0.f);
    for (Index time = 0; time < schedule_.size(); ++time) {
      const Index first = first_row(time), count = schedule_.count(time);
      if (time > 0) {
        multiply(previous_.middleRows(first, count), weights, gates_.middleRows(first, count));
      }
      for (Index lane = 0, place = schedule_.steps[time]; lane < count; ++lane, ++place) {
        float* output = outputs_.value(schedule_.words[place]) + direction_ * n;
        simd::lstm_forward(n, input_at(place), input_at(std::min(place + 1, outputs_.rows - 1)),
                           cell_before(time, lane), row_of(gates_, first + lane),
                           row_of(cells_, first + lane), output);
        if (lane < schedule_.count(time + 1)) {
          std::copy_n(output, n, row_of(previous_, first_row(time + 1) + lane));
        }
      }
    }
  }

  // Overwrites each gate with the gradient of its argument.
  void backward(Tape& tape) {
    const Index n = units_;
    const Factor transposed = packed(tape.parameters[weights_].transpose(), tape.scratch);
    Dense state_grads = tape.scratch.zeros(schedule_.count(0), n);
    Dense cell_grads = tape.scratch.zeros(schedule_.count(0), n);

    for (Index time = schedule_.size() - 1; time >= 0; --time) {
      const Index first = schedule_.steps[time], count = schedule_.count(time);
      for (Index row = first; row < first + count; ++row) {
        float* gate = row_of(gates_, row);
        simd::lstm_backward(n, outputs_.grad(schedule_.words[row]) + direction_ * n,
                            row_of(state_grads, row - first), cell_before(time, row - first),
                            row_of(cells_, row), gate, row_of(cell_grads, row - first));
        std::copy_n(gate, 4 * n, inputs_.grad(input_rows_[row]) + direction_ * 4 * n);
      }
      if (time > 0) {
        multiply(gates_.middleRows(first, count), transposed, state_grads.topRows(count));
      }
    }
    add_product(previous_.transpose(), gates_, (*tape.gradient)[weights_]);
  }

 private:
  Index first_row(Index time) const { return is_kept_ ? schedule_.steps[time] : 0; }

  const float* input_at(Index place) const {
    return inputs_.value(input_rows_[place]) + direction_ * 4 * units_;
  }

  const float* cell_before(Index time, Index lane) const {
    return time > 0 ? row_of(cells_, first_row(time - 1) + lane) : zeros_;
  }

  Schedule schedule_;
  Indices input_rows_;
  ParameterBlock weights_;
  Index units_, direction_;
  bool is_kept_;
  Node inputs_, outputs_;
  Dense gates_, cells_, previous_;
  const float* zeros_;
};

}  // namespace

BiLstm::BiLstm(Layout& layout, const std::string& name, Index inputs, Index units)
    : gates_(layout, name, inputs, 8 * units),
      recurrent_{layout.matrix(name + "_forwards", units, 4 * units),
                 layout.matrix(name + "_backwards", units, 4 * units)} {}

Node BiLstm::run(Tape& tape, Node gates, const Indices& rows, const Indices& starts) const {
  const Node outputs = tape.variable(std::ssize(rows), 2 * recurrent_[0].rows);
  for (const Index direction : {0, 1}) {
    LstmDirection lstm(tape, gates, rows, outputs, starts, recurrent_[direction], direction);
    lstm.forward(tape);
    tape.record([&tape, lstm = std::move(lstm)]() mutable { lstm.backward(tape); });
  }
  return outputs;
}

}  // namespace pparc
