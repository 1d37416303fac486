#pragma once

#include "math/matrix.hpp"
#include "math/poll.hpp"

namespace pparc {

// The prox of the nuclear norm: lowers every singular value by `threshold`, to no less than zero.
// Returns the rank that is left.
Index shrink_singular_values(Dense matrix, double threshold, int threads, const Poll& poll);

}  // namespace pparc
