#pragma once

#include "math/matrix.hpp"

namespace pparc {

struct Spectrum {
  Eigen::VectorXd values;  // in no order
  Matrix vectors;          // a row for each
};

// Of a symmetric matrix, given by its lower half. Eigen's solver spends most of its time rotating
// the vectors; here they alone are in single precision.
Spectrum spectrum_of(const Eigen::MatrixXd& symmetric);

}  // namespace pparc
