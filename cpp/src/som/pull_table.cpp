#include "som/pull_table.hpp"

#include "som/neighborhood.hpp"

namespace protosom {

PullTable::PullTable(const Grid& grid, Neighborhood neighborhood, Index padding)
    : grid_(grid),
      neighborhood_(neighborhood),
      size_(2 * grid.size() + padding),
      pulls_((grid.hexagonal() ? 4 : 2) * size_) {}

void PullTable::fill(double sigma) {
  const Index rows = grid_.rows();
  const Index cols = grid_.cols();
  const bool factorises = neighborhood_ == Neighborhood::gaussian;
  std::vector<double> across(2 * cols);  // By half units: a factor, or else a squared distance.
  for (Index h = 0; h < 2 * cols; ++h)
    across[h] =
        factorises ? pull(neighborhood_, grid_.squared_across(h), sigma) : grid_.squared_across(h);

  for (Index shift = 0; shift < (grid_.hexagonal() ? 2 : 1); ++shift) {
    for (Index r = 1 - rows; r < rows; ++r) {
      const double down = grid_.squared_down(r);
      const double factor = pull(neighborhood_, down, sigma);
      const Index offset = grid_.row_shift(std::abs(r + shift)) - shift;
      for (Index c = 1 - cols; c < cols; ++c) {
        const double part = across[std::abs(2 * c + offset)];
        const double value = factorises ? factor * part : pull(neighborhood_, down + part, sigma);
        pulls_[middle(shift, c >= 0) + r * cols + c] = value < kFaintestPull ? 0 : value;
      }
    }
  }
}

}  // namespace protosom
