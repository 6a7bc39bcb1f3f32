#pragma once
#include <functional>

#include "protosom/matrix.hpp"

namespace protosom {

struct Eigenpairs {
  std::vector<double> values;  ///< Decreasing.
  Matrix vectors;              ///< One a row, of length 1, the entry of largest magnitude positive.
};

/// All the eigenpairs of a symmetric matrix, of which only the lower triangle is read.
[[nodiscard]] Eigenpairs eigenpairs(MatrixView symmetric);

/// The two leading eigenpairs of a positive semi-definite operator on vectors of `size` >= 2, by
/// Lanczos iteration. It ends when they have converged or after `most_steps` >= 2 products.
[[nodiscard]] Eigenpairs leading_eigenpairs(
    Index size, Index most_steps,
    const std::function<std::vector<double>(const double*)>& multiply);

}  // namespace protosom
