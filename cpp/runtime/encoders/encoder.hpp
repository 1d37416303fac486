// The first part of a network, which gives each word of a sentence a vector: its state.
#pragma once

#include <memory>

#include "runtime/decoder/scores.hpp"

namespace pparc::runtime {

class Encoder {
 public:
  // One thread's use of the encoder, which must outlive it.
  class Worker {
   public:
    virtual ~Worker() = default;

    // Gives a row of `row_length(width())` floats for each word of the sentences, in order. A
    // sentence's states do not depend on the others. They last until the next call.
    virtual const float* encode(std::span<const InputSentence> sentences) = 0;
  };

  virtual ~Encoder() = default;

  virtual std::unique_ptr<Worker> new_worker() const = 0;
  virtual int width() const = 0;

  // About how many words are best encoded in one call.
  virtual int words_at_once() const = 0;
};

}  // namespace pparc::runtime
