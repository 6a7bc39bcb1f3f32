#include "linalg/eigenpairs.hpp"

#include <Eigen/Eigenvalues>

#include "support/random.hpp"

namespace protosom {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

constexpr double kConverged = 1e-10;

// From Eigen's order: increasing values, a vector per column.
Eigenpairs in_decreasing_order(const Eigen::VectorXd& values, const Eigen::MatrixXd& vectors) {
  const Index count = values.size();
  Eigenpairs pairs{std::vector<double>(count), Matrix(count, vectors.rows())};
  for (Index e = 0; e < count; ++e) {
    const auto vector = vectors.col(count - 1 - e);
    // Among entries tied but for rounding, the first decides: two standardised columns always tie.
    const double largest = vector.cwiseAbs().maxCoeff();
    Index leading = 0;
    while (std::abs(vector[leading]) < largest * (1 - 1e-9)) ++leading;
    pairs.values[e] = values[count - 1 - e];
    for (Index j = 0; j < vectors.rows(); ++j)
      pairs.vectors[e][j] = vector[leading] < 0 ? -vector[j] : vector[j];
  }
  return pairs;
}

}  // namespace

Eigenpairs eigenpairs(MatrixView symmetric) {
  const Solver solver(
      Eigen::MatrixXd(Eigen::Map<const RowMajor>(symmetric.data, symmetric.rows, symmetric.cols)));
  return in_decreasing_order(solver.eigenvalues(), solver.eigenvectors());
}

Eigenpairs leading_eigenpairs(Index size, Index most_steps,
                              const std::function<std::vector<double>(const double*)>& multiply) {
  most_steps = std::min(most_steps, size);
  Eigen::MatrixXd basis(size, most_steps);
  Eigen::MatrixXd projected = Eigen::MatrixXd::Zero(most_steps, most_steps);
  const auto orthogonalise = [&](Eigen::VectorXd& vector, Index n_known) {
    for (int pass = 0; pass < 2; ++pass)
      for (Index b = 0; b < n_known; ++b) vector -= basis.col(b).dot(vector) * basis.col(b);
  };
  Random random(0);
  Eigen::VectorXd next(size);
  bool exhausted = true;  // The operator leads nowhere new: go on from a random direction.

  for (Index n = 1;; ++n) {
    if (exhausted) {
      for (double& entry : next) entry = random.uniform() - 0.5;
      orthogonalise(next, n - 1);
    }
    basis.col(n - 1) = next.stableNormalized();
    const std::vector<double> product = multiply(basis.col(n - 1).data());
    next = Eigen::Map<const Eigen::VectorXd>(product.data(), size);
    for (Index b = 0; b < n; ++b) projected(n - 1, b) = basis.col(b).dot(next);
    orthogonalise(next, n);

    const Solver solver(Eigen::MatrixXd(projected.topLeftCorner(n, n)));
    const double negligible = kConverged * solver.eigenvalues()[n - 1];
    exhausted = next.stableNorm() <= negligible;
    if (n < 2) continue;
    const auto leading = solver.eigenvectors().rightCols(2);
    const double residual = next.stableNorm() * leading.row(n - 1).cwiseAbs().maxCoeff();
    if (n == most_steps || residual <= negligible)
      return in_decreasing_order(solver.eigenvalues().tail(2),
                                 basis.leftCols(n).lazyProduct(leading));
  }
}

}  // namespace protosom
