#pragma once

#include "math/random.hpp"

namespace pparc::parser {

// Leaves out features at random. Without it the rare ones memorise the training set, and the
// common ones, a hook's among them, stop learning too soon.
class FeatureDropout {
 public:
  FeatureDropout() : FeatureDropout(0, Random(0)) {}
  FeatureDropout(float rate, Random random) : rate_(rate), random_(random) {}

  bool active() const { return rate_ > 0; }
  bool drops() { return active() && random_.uniform() < rate_; }

 private:
  float rate_;
  Random random_;
};

}  // namespace pparc::parser
